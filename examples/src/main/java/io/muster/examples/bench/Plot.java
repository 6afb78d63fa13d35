package io.muster.examples.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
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
    static Axis ofTimes(List<Result> results, double from, double to) {
      double min = results.stream().mapToDouble(Result::medianNanos).min().orElseThrow();
      double max = results.stream().mapToDouble(Result::p99Nanos).max().orElseThrow();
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

  private final StringBuilder body = new StringBuilder();

  private Plot() {}

  static String svg(List<Result> results, int ranks) {
    Plot plot = new Plot();
    plot.text(16, 28, "start", 17, INK, "Muster on " + ranks + " ranks: time per operation");
    plot.dot(WIDTH - 230, 23, MEDIAN);
    plot.text(WIDTH - 221, 27, "start", 12, INK, "median");
    plot.dot(WIDTH - 150, 23, P99);
    plot.text(WIDTH - 141, 27, "start", 12, INK, "99th percentile");
    int height = plot.panels(results.stream().filter(it -> it.bytes() > 0).toList(), 44);
    height = plot.rows(results.stream().filter(it -> it.bytes() == 0).toList(), height);
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" \
        viewBox="0 0 %1$d %2$d" font-family="sans-serif">
        <rect width="%1$d" height="%2$d" fill="white"/>
        %3$s</svg>
        """,
        WIDTH,
        height,
        plot.body);
  }

  /** Returns where the next part may start. */
  private int panels(List<Result> results, int top) {
    List<Integer> sizes = results.stream().map(Result::bytes).distinct().sorted().toList();
    Map<String, List<Result>> byName =
        results.stream().collect(groupingBy(Result::name, LinkedHashMap::new, toList()));
    int panel = 0;
    for (Map.Entry<String, List<Result>> series : byName.entrySet()) {
      int left = panel % COLUMNS * PANEL_WIDTH;
      int upper = top + panel / COLUMNS * PANEL_HEIGHT;
      Axis x = new Axis(sizes.get(0), sizes.get(sizes.size() - 1), left + 64, left + 292);
      Axis y = Axis.ofTimes(results, upper + PANEL_HEIGHT - 32, upper + 28);
      text(x.from(), upper + 16, "start", 14, INK, series.getKey());
      grid(x, y, sizes);
      curve(series.getValue(), x, y, Result::p99Nanos, P99);
      curve(series.getValue(), x, y, Result::medianNanos, MEDIAN);
      panel++;
    }
    return top + (panel + COLUMNS - 1) / COLUMNS * PANEL_HEIGHT;
  }

  private void grid(Axis x, Axis y, List<Integer> sizes) {
    for (double nanos = y.min(); nanos < 2 * y.max(); nanos *= 10) {
      line(x.from(), y.at(nanos), x.to(), y.at(nanos), GRID);
      text(x.from() - 8, y.at(nanos) + 4, "end", 11, INK, Units.time(nanos));
    }
    double free = 0;
    for (int bytes : sizes) {
      if (x.at(bytes) >= free) {
        line(x.at(bytes), y.from(), x.at(bytes), y.to(), GRID);
        text(x.at(bytes), y.from() + 16, "middle", 11, INK, Units.size(bytes));
        free = x.at(bytes) + 48;
      }
    }
  }

  private void curve(
      List<Result> series, Axis x, Axis y, ToDoubleFunction<Result> nanos, String color) {
    String points =
        series.stream()
            .sorted(Comparator.comparingInt(Result::bytes))
            .map(it -> number(x.at(it.bytes())) + "," + number(y.at(nanos.applyAsDouble(it))))
            .collect(joining(" "));
    body.append(
        "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\"/>\n"
            .formatted(points, color));
    series.forEach(it -> dot(x.at(it.bytes()), y.at(nanos.applyAsDouble(it)), color));
  }

  /** Returns where the next part may start. */
  private int rows(List<Result> results, int top) {
    if (results.isEmpty()) {
      return top;
    }
    Axis x = Axis.ofTimes(results, 150, WIDTH - 190);
    int bottom = top + 12 + results.size() * ROW_HEIGHT;
    for (double nanos = x.min(); nanos < 2 * x.max(); nanos *= 10) {
      line(x.at(nanos), top + 12, x.at(nanos), bottom, GRID);
      text(x.at(nanos), bottom + 16, "middle", 11, INK, Units.time(nanos));
    }
    int y = top + 12 + ROW_HEIGHT / 2;
    for (Result result : results) {
      text(x.from() - 10, y + 4, "end", 13, INK, result.name());
      line(x.from(), y, x.to(), y, GRID);
      dot(x.at(result.p99Nanos()), y, P99);
      dot(x.at(result.medianNanos()), y, MEDIAN);
      text(WIDTH - 110, y + 4, "end", 12, MEDIAN, Units.time(result.medianNanos()));
      text(WIDTH - 28, y + 4, "end", 12, P99, Units.time(result.p99Nanos()));
      y += ROW_HEIGHT;
    }
    return bottom + 32;
  }

  private void line(double x1, double y1, double x2, double y2, String color) {
    body.append(
        "<line x1=\"%s\" y1=\"%s\" x2=\"%s\" y2=\"%s\" stroke=\"%s\"/>\n"
            .formatted(number(x1), number(y1), number(x2), number(y2), color));
  }

  private void dot(double x, double y, String color) {
    body.append(
        "<circle cx=\"%s\" cy=\"%s\" r=\"3.5\" fill=\"%s\"/>\n"
            .formatted(number(x), number(y), color));
  }

  /** The words are names and figures of our own, none of which needs escaping. */
  private void text(double x, double y, String anchor, int size, String color, String words) {
    body.append(
        "<text x=\"%s\" y=\"%s\" text-anchor=\"%s\" font-size=\"%s\" fill=\"%s\">%s</text>\n"
            .formatted(number(x), number(y), anchor, size, color, words));
  }

  private static String number(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }
}
