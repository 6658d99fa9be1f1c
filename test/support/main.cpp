#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <mpi.h>

#include <iostream>
#include <sstream>

namespace {

std::ostringstream report;

// A rank that leaves a test early would leave the others waiting, so the first failed test ends the job.
struct abort_on_failure : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    ConsoleReporter::test_case_end(stats);
    if (stats.testCaseSuccess) return;
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    std::cout << "rank " << rank << " failed:\n" << report.str() << std::flush;
    MPI_Abort(MPI_COMM_WORLD, 1);
  }

  // A filter that has outlived its test's name must not pass for a success.
  void test_run_end(const doctest::TestRunStats& stats) override {
    ConsoleReporter::test_run_end(stats);
    if (stats.numTestCasesPassingFilters > 0) return;
    std::cout << "no test matches the filters\n" << std::flush;
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  doctest::registerReporter<abort_on_failure>("mpi", 0, true);
  doctest::Context tests{argc, argv};
  tests.setOption("reporters", "mpi");
  if (rank != 0) tests.setCout(&report);
  const int status = tests.run();

  MPI_Finalize();
  return status;
}
