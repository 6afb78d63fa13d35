package io.muster.examples.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Draws results as SVG: a panel of time against size for each sized benchmark, all on the same
 * logarithmic axes, and below them a row for each of the others.
 */
final class Plot {
  private static final int COLUMNS = 3;
  private static final int PANEL_WIDTH = 320;
  private static final int PANEL_HEIGHT = 200;
  private static final int WIDTH = COLUMNS * PANEL_WIDTH;
  private static final int ROW_HEIGHT = 22;
  private static final String MEDIAN = "#1565c0";
  private static final String P99 = "#e07b00";
  private static final String INK = "#222222";
  private static final String GRID = "#dddddd";

  /** Maps values to pixels, logarithmically. */
  private record Axis(double min, double max, double from, double to) {
    /** Returns an axis of whole powers of ten around all the times. */
    static Axis ofTimes(List<Measurement> results, double from, double to) {
      double min = results.stream().mapToDouble(Measurement::medianNanos).min().orElseThrow();
      double max = results.stream().mapToDouble(Measurement::p99Nanos).max().orElseThrow();
      return new Axis(
          Math.pow(10, Math.floor(Math.log10(min))),
          Math.pow(10, Math.floor(Math.log10(max)) + 1),
          from,
          to);
    }

    double at(double value) {
      return from + (to - from) * (min == max ? 0.5 : Math.log(value / min) / Math.log(max / min));
    }
  }

  private final Svg svg = new Svg();

  private Plot() {}

  static String svg(List<Measurement> results, int ranks) {
    Plot plot = new Plot();
    plot.svg.text(16, 28, "start", 17, INK, "Muster on " + ranks + " ranks: time per operation");
    plot.svg.dot(WIDTH - 230, 23, MEDIAN);
    plot.svg.text(WIDTH - 221, 27, "start", 12, INK, "median");
    plot.svg.dot(WIDTH - 150, 23, P99);
    plot.svg.text(WIDTH - 141, 27, "start", 12, INK, "99th percentile");
    int height = plot.panels(results.stream().filter(it -> it.bytes() > 0).toList(), 44);
    height = plot.rows(results.stream().filter(it -> it.bytes() == 0).toList(), height);
    return plot.svg.document(WIDTH, height);
  }

  /** Draws the sized benchmarks, and returns the y coordinate below them. */
  private int panels(List<Measurement> results, int top) {
    List<Integer> sizes = results.stream().map(Measurement::bytes).distinct().sorted().toList();
    Map<String, List<Measurement>> byName =
        results.stream().collect(groupingBy(Measurement::name, LinkedHashMap::new, toList()));
    int panel = 0;
    for (Map.Entry<String, List<Measurement>> series : byName.entrySet()) {
      int left = panel % COLUMNS * PANEL_WIDTH;
      int upper = top + panel / COLUMNS * PANEL_HEIGHT;
      Axis x = new Axis(sizes.get(0), sizes.get(sizes.size() - 1), left + 64, left + 292);
      Axis y = Axis.ofTimes(results, upper + PANEL_HEIGHT - 32, upper + 28);
      svg.text(x.from(), upper + 16, "start", 14, INK, series.getKey());
      grid(x, y, sizes);
      curve(series.getValue(), x, y, Measurement::p99Nanos, P99);
      curve(series.getValue(), x, y, Measurement::medianNanos, MEDIAN);
      panel++;
    }
    return top + (panel + COLUMNS - 1) / COLUMNS * PANEL_HEIGHT;
  }

  private void grid(Axis x, Axis y, List<Integer> sizes) {
    for (double nanos = y.min(); nanos < 2 * y.max(); nanos *= 10) {
      svg.line(x.from(), y.at(nanos), x.to(), y.at(nanos), GRID);
      svg.text(x.from() - 8, y.at(nanos) + 4, "end", 11, INK, Units.time(nanos));
    }
    double free = 0;
    for (int bytes : sizes) {
      if (x.at(bytes) >= free) {
        svg.line(x.at(bytes), y.from(), x.at(bytes), y.to(), GRID);
        svg.text(x.at(bytes), y.from() + 16, "middle", 11, INK, Units.size(bytes));
        free = x.at(bytes) + 48;
      }
    }
  }

  private void curve(
      List<Measurement> series, Axis x, Axis y, ToDoubleFunction<Measurement> nanos, String color) {
    svg.polyline(
        series.stream()
            .sorted(Comparator.comparingInt(Measurement::bytes))
            .map(it -> new Svg.Point(x.at(it.bytes()), y.at(nanos.applyAsDouble(it))))
            .toList(),
        color);
  }

  /** Draws the benchmarks that have no size, and returns the y coordinate below them. */
  private int rows(List<Measurement> results, int top) {
    if (results.isEmpty()) {
      return top;
    }
    Axis x = Axis.ofTimes(results, 150, WIDTH - 190);
    int bottom = top + 12 + results.size() * ROW_HEIGHT;
    for (double nanos = x.min(); nanos < 2 * x.max(); nanos *= 10) {
      svg.line(x.at(nanos), top + 12, x.at(nanos), bottom, GRID);
      svg.text(x.at(nanos), bottom + 16, "middle", 11, INK, Units.time(nanos));
    }
    int y = top + 12 + ROW_HEIGHT / 2;
    for (Measurement result : results) {
      svg.text(x.from() - 10, y + 4, "end", 13, INK, result.name());
      svg.line(x.from(), y, x.to(), y, GRID);
      svg.dot(x.at(result.p99Nanos()), y, P99);
      svg.dot(x.at(result.medianNanos()), y, MEDIAN);
      svg.text(WIDTH - 110, y + 4, "end", 12, MEDIAN, Units.time(result.medianNanos()));
      svg.text(WIDTH - 28, y + 4, "end", 12, P99, Units.time(result.p99Nanos()));
      y += ROW_HEIGHT;
    }
    return bottom + 32;
  }
}
