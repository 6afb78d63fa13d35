package io.muster.test.compare;

import static io.muster.test.compare.Scoreboard.digits;

import io.muster.examples.bench.Svg;
import java.util.List;

/** Draws a line for each case, with the median and the range of its ratios on a scale of twos. */
final class RatioPlot {
  record Row(String name, double least, double median, double most) {}

  private static final int WIDTH = 760;
  private static final int LEFT = 260;
  private static final int RIGHT = WIDTH - 80;
  private static final int TOP = 48;
  private static final int ROW_HEIGHT = 24;
  private static final String COLOR = "#1565c0";
  private static final String INK = "#222222";
  private static final String GRID = "#dddddd";

  private final List<Row> rows;
  private final int leastPower;
  private final int mostPower;

  RatioPlot(List<Row> rows) {
    this.rows = rows;
    leastPower = (int) Math.floor(log2(rows.stream().mapToDouble(Row::least).reduce(1, Math::min)));
    mostPower = (int) Math.ceil(log2(rows.stream().mapToDouble(Row::most).reduce(2, Math::max)));
  }

  String svg() {
    Svg svg = new Svg();
    int bottom = TOP + ROW_HEIGHT * rows.size();
    svg.text(16, 28, "start", 17, INK, "Muster's time over the other side's; less is better");
    for (int power = leastPower; power <= mostPower; power++) {
      double ratio = Math.pow(2, power);
      svg.line(x(ratio), TOP, x(ratio), bottom, power == 0 ? INK : GRID);
      svg.text(x(ratio), bottom + 16, "middle", 11, INK, digits(ratio) + "×");
    }
    double y = TOP + ROW_HEIGHT / 2.0;
    for (Row row : rows) {
      svg.text(LEFT - 12, y + 4, "end", 12, INK, row.name());
      svg.line(x(row.least()), y, x(row.most()), y, COLOR);
      svg.dot(x(row.median()), y, COLOR);
      svg.text(RIGHT + 16, y + 4, "start", 12, INK, digits(row.median()) + "×");
      y += ROW_HEIGHT;
    }
    return svg.document(WIDTH, bottom + 32);
  }

  private double x(double ratio) {
    return LEFT + (RIGHT - LEFT) * (log2(ratio) - leastPower) / (mostPower - leastPower);
  }

  private static double log2(double value) {
    return Math.log(value) / Math.log(2);
  }
}
