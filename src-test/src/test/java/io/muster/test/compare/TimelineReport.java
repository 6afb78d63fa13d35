package io.muster.test.compare;

import static io.muster.test.compare.Scoreboard.digits;
import static io.muster.test.compare.Timeline.TENTHS_PER_SECOND;

import io.muster.examples.bench.Svg;
import java.util.DoubleSummaryStatistics;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lays two timelines of one length side by side, as a table or a plot. */
final class TimelineReport {
  private static final int WIDTH = 760;
  private static final int HEIGHT = 380;
  private static final int LEFT = 84;
  private static final int RIGHT = WIDTH - 24;
  private static final int TOP = 52;
  private static final int BOTTOM = HEIGHT - 48;
  private static final String MUSTER_COLOR = "#1565c0";
  private static final String TWIN_COLOR = "#e07b00";
  private static final String INK = "#222222";
  private static final String GRID = "#dddddd";

  private final Timeline muster;
  private final Timeline twin;
  private final int tenths;

  // The axis of microseconds runs between these powers of ten.
  private final int leastPower;
  private final int mostPower;

  TimelineReport(Timeline muster, Timeline twin) {
    this.muster = muster;
    this.twin = twin;
    tenths = muster.micros().size();
    DoubleSummaryStatistics powers =
        Stream.concat(muster.micros().stream(), twin.micros().stream())
            .mapToDouble(Math::log10)
            .summaryStatistics();
    leastPower = (int) Math.floor(powers.getMin());
    mostPower = (int) Math.floor(powers.getMax()) + 1;
  }

  String markdown() {
    StringBuilder table =
        new StringBuilder("| Round trip, 8 B, from | Muster | Open MPI |\n|--:|--:|--:|\n");
    for (int tenth = 0; tenth < tenths; tenth++) {
      table.append(
          "| %s.%s s | %s us | %s us |\n"
              .formatted(
                  tenth / TENTHS_PER_SECOND,
                  tenth % TENTHS_PER_SECOND,
                  digits(muster.micros().get(tenth)),
                  digits(twin.micros().get(tenth))));
    }
    return table.toString();
  }

  String svg() {
    Svg svg = new Svg();
    svg.text(16, 28, "start", 17, INK, "An 8-byte round trip, by tenths of a second");
    svg.dot(WIDTH - 190, 23, MUSTER_COLOR);
    svg.text(WIDTH - 181, 27, "start", 12, INK, "Muster");
    svg.dot(WIDTH - 110, 23, TWIN_COLOR);
    svg.text(WIDTH - 101, 27, "start", 12, INK, OpenMpi.NAME);
    grid(svg);
    curve(svg, twin, TWIN_COLOR);
    curve(svg, muster, MUSTER_COLOR);
    return svg.document(WIDTH, HEIGHT);
  }

  private void grid(Svg svg) {
    for (int power = leastPower; power <= mostPower; power++) {
      double micros = Math.pow(10, power);
      svg.line(LEFT, y(micros), RIGHT, y(micros), GRID);
      svg.text(LEFT - 8, y(micros) + 4, "end", 11, INK, digits(micros) + " µs");
    }
    int seconds = tenths / TENTHS_PER_SECOND;
    for (int second = 0; second <= seconds; second += 1 + seconds / 20) {
      double x = x(second * TENTHS_PER_SECOND);
      svg.line(x, TOP, x, BOTTOM, GRID);
      svg.text(x, BOTTOM + 16, "middle", 11, INK, String.valueOf(second));
    }
    svg.text(x(tenths / 2.0), BOTTOM + 36, "middle", 12, INK, "seconds from the program's start");
  }

  private void curve(Svg svg, Timeline timeline, String color) {
    svg.polyline(
        IntStream.range(0, tenths)
            .mapToObj(tenth -> new Svg.Point(x(tenth + 0.5), y(timeline.micros().get(tenth))))
            .toList(),
        color);
  }

  private double x(double tenth) {
    return LEFT + (RIGHT - LEFT) * tenth / tenths;
  }

  private double y(double micros) {
    return BOTTOM + (TOP - BOTTOM) * (Math.log10(micros) - leastPower) / (mostPower - leastPower);
  }
}
