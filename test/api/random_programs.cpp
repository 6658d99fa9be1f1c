#include "step.hpp"

int main(int argc, char** argv) { return test::api::run_programs(argc, argv, {}); }
