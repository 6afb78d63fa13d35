package io.muster.test.compare;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Collects pairs of figures, and judges each target by the median of its pairs' ratios. */
final class Scoreboard {
  private record Pair(double muster, double other) {}

  private final Map<Target, List<Pair>> pairs = new LinkedHashMap<>();

  void add(Target target, double muster, double other) {
    pairs.computeIfAbsent(target, unused -> new ArrayList<>()).add(new Pair(muster, other));
  }

  void add(Target absolute, double muster) {
    add(absolute, muster, 1);
  }

  String markdown() {
    StringBuilder table =
        new StringBuilder(
            """
            | Case | Muster | Against | Its figure | Ratio (least to most) | Target | Result |
            |---|--:|---|--:|--:|--:|---|
            """);
    pairs.forEach((target, figures) -> table.append(row(target, figures)));
    return table.toString();
  }

  /** Plots the cases that have another side. */
  String svg() {
    List<RatioPlot.Row> rows = new ArrayList<>();
    pairs.forEach(
        (target, figures) -> {
          if (target.isRatio()) {
            double[] ratios = ratios(figures);
            rows.add(
                new RatioPlot.Row(
                    target.name(), ratios[0], median(ratios), ratios[ratios.length - 1]));
          }
        });
    return new RatioPlot(rows).svg();
  }

  private static double[] ratios(List<Pair> figures) {
    return sorted(figures, pair -> pair.muster() / pair.other());
  }

  private static String row(Target target, List<Pair> figures) {
    double[] ratios = ratios(figures);
    double ratio = median(ratios);
    String unit = " " + target.unit();
    String spread = " (" + digits(ratios[0]) + " to " + digits(ratios[ratios.length - 1]) + ")";
    List<String> cells =
        List.of(
            target.name(),
            digits(median(sorted(figures, Pair::muster))) + unit,
            target.against(),
            target.isRatio() ? digits(median(sorted(figures, Pair::other))) + unit : "",
            target.isRatio() ? digits(ratio) + spread : "",
            target.hasLimit() ? digits(target.limit()) + (target.isRatio() ? "" : unit) : "",
            target.hasLimit() ? verdict(ratio, target.limit()) : "");
    return "| " + String.join(" | ", cells) + " |\n";
  }

  private static String verdict(double figure, double limit) {
    return figure <= limit ? "met" : "missed";
  }

  private static double[] sorted(List<Pair> figures, ToDoubleFunction<Pair> figure) {
    return figures.stream().mapToDouble(figure).sorted().toArray();
  }

  static double median(double[] sorted) {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  static String digits(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
