# Draws headline.svg from the headline table of performance.md. Run gnuplot on it in this directory.
set terminal svg size 820,370 font "sans-serif,13" background "white"
set output "headline.svg"
set datafile separator "|"
table = "< grep -E '^[|].*[|] .(-n|--cluster|--simulate) ' performance.md"

set xlabel "speed over the fastest peer"
set xrange [0:6.5]
set yrange [9.6:-0.6]
set border 1
set tics nomirror
set ytics scale 0
unset key
set arrow from 1, graph 0 to 1, graph 1 nohead dashtype 2 linecolor "#555555" front
plot table using ($3 / 2):0:($3 / 2):(0.33):yticlabels(2) with boxxyerror fillstyle solid linecolor "#3b75af", \
     table using 3:0:(sprintf("%.1f×", $3)) with labels left offset 0.5, 0
