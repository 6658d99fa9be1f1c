#pragma once

#include <string_view>

namespace herald::bench::report {

inline constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>herald report</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 1280px;
       margin: 0 auto; padding: 16px 24px 64px; }
h1 { margin: 8px 0; }
nav { display: flex; flex-wrap: wrap; gap: 0 20px; margin-bottom: 20px; }
a { color: #0969da; }
h2 { margin: 40px 0 4px; border-bottom: 1px solid #d1d9e0; }
h3 { margin: 20px 0 8px; font-size: 16px; }
h3, p, li, figcaption, summary, label { overflow-wrap: anywhere; }
p { margin: 4px 0 12px; color: #59636e; }
.ok { color: #1a7f37; font-weight: 600; }
.failed { color: #d1242f; font-weight: 600; }
li { white-space: pre-wrap; }
.table, pre { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; min-width: 1100px; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: 6px 16px 6px 0; border-bottom: 1px solid #d1d9e0; }
pre { font-size: 12px; background: #f6f8fa; padding: 12px; }
summary, label { cursor: pointer; }
.advice { border-left: 4px solid #0969da; background: #f6f8fa; padding: 8px 16px; margin: 12px 0; }
.advice h3 { margin: 0; font-size: 13px; color: #59636e; }
.advice pre { margin: 0; padding: 4px 0; font-size: 14px; white-space: pre-wrap; overflow-wrap: anywhere; }
.advice b { font-size: 18px; overflow-wrap: anywhere; }
.charts { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; align-items: start; }
.alone svg + svg { display: none; }
@media (min-width: 760px) {
  .charts { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .alone { grid-column: 1 / -1; }
  .alone svg { display: none; }
  .alone svg + svg { display: block; }
}
@media (min-width: 1100px) { .of3 { grid-template-columns: repeat(3, minmax(0, 1fr)); } }
@media (max-width: 500px) { body { padding: 8px 8px 32px; } }
figure { margin: 0; padding: 8px; border: 1px solid #d1d9e0; border-radius: 6px; break-inside: avoid; }
figcaption { font-size: 13px; font-weight: 600; padding-left: 4px; }
svg { display: block; width: 100%; }
image { image-rendering: pixelated; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; padding: 8px 0; font-size: 13px; background: #fff;
          border-bottom: 1px solid #d1d9e0; }
.legend i { display: inline-block; width: 22px; margin: 0 5px 0 2px; vertical-align: middle; }
.legend input { vertical-align: middle; accent-color: #59636e; }
@media screen and (min-width: 800px) { .legend { position: sticky; top: 0; } }
</style>
<h1>herald report</h1>
)";

}  // namespace herald::bench::report
