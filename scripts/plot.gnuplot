# gnuplot -c plot.gnuplot SWEEP.csv png|svg >PICTURE, as run by scripts/plot.

if (ARG2 eq "svg") {
  set terminal svg size 900,500 background "white" font "sans,14"
} else {
  set terminal pngcairo size 900,500 font "sans,11"
}
set datafile separator comma
set datafile columnheaders

generators = ""
note(name) = (generators = strstrt(generators, name) ? generators : generators." ".name, 0)
stats ARG1 using (note(strcol("gen"))) nooutput

# Each series stands a little aside, so that the intervals do not hide one another.
aside(j) = 1.1 ** (j - (words(generators) + 1) / 2.0)
size(j) = strcol("gen") eq word(generators, j) ? column("n_done") * aside(j) : NaN

set logscale x
set format x "10^{%T}"
set format y "%g"
set offsets graph 0.02, graph 0.02, 0, 0
set autoscale xfix
set grid linecolor "#dddddd" dashtype solid
set xlabel "samples"
set ylabel "rate, with its 95% interval"
set key top right

plot ARG1 using "n_done":"probability" smooth unique linecolor "#555555" dashtype 2 title "theory", \
  for [j = 1:words(generators)] ARG1 \
    using (size(j)):(column("count") / column("n_done")):(column("rate_low")):(column("rate_high")) \
    with yerrorbars linetype j pointtype 7 pointsize 0.7 title word(generators, j)
