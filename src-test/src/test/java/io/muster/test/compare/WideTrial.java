package io.muster.test.compare;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Runs the wide table beside Open MPI, with a JVM for each rank and with all ranks in one. */
final class WideTrial {
  private static final int WORST = 10;

  private final MusterCommand muster;
  private final OpenMpi mpi;
  private final List<WideRow> rows;
  private final Map<String, Map<WideRow, List<Pair>>> tables = new LinkedHashMap<>();

  private record Pair(double muster, double other) {}

  /** The medians of one row. */
  record Line(WideRow row, double muster, double other, double ratio) {}

  /** Takes the rows in which {@code only} is found. */
  WideTrial(MusterCommand muster, OpenMpi mpi, Pattern only) {
    this.muster = muster;
    this.mpi = mpi;
    rows = WideRow.all().stream().filter(row -> only.matcher(row.toString()).find()).toList();
  }

  void runPair(List<Integer> rankCounts) throws IOException, InterruptedException {
    List<String> arguments = rows.stream().map(WideRow::toString).toList();
    for (int ranks : rankCounts) {
      if (ranks % 2 != 0 || rows.isEmpty()) {
        throw new IllegalStateException("it needs a row, and an even number of ranks");
      }
      String theirs =
          Child.run(mpi.command(ranks, OpenMpi.SHARED_MEMORY, List.of(), "wide", arguments));
      for (int perJvm : List.of(1, ranks)) {
        List<String> options = List.of("-n", "" + ranks, "--ranks-per-jvm", "" + perJvm);
        add(
            ranks + " ranks in " + (perJvm == 1 ? ranks + " JVMs" : "one JVM"),
            Child.run(muster.program(options, Wide.class, arguments)),
            theirs);
      }
    }
  }

  /** Takes what the two sides have printed. */
  void add(String table, String ours, String theirs) {
    for (WideRow row : rows) {
      tables
          .computeIfAbsent(table, first -> new LinkedHashMap<>())
          .computeIfAbsent(row, first -> new ArrayList<>())
          .add(new Pair(micros(ours, row), micros(theirs, row)));
    }
  }

  private static double micros(String output, WideRow row) {
    String start = Wide.ROW + row + " ";
    return output
        .lines()
        .filter(line -> line.startsWith(start))
        .mapToDouble(line -> Double.parseDouble(line.substring(start.length())))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("no line '" + start + "' in:\n" + output));
  }

  /** Gives each table's geometric mean and its worst rows, or all of them. */
  String markdown(boolean everyRow) {
    StringBuilder text = new StringBuilder();
    tables.forEach(
        (name, table) -> {
          List<Line> lines = new ArrayList<>();
          table.forEach((row, pairs) -> lines.add(line(row, pairs)));
          lines.sort(Comparator.comparingDouble(Line::ratio).reversed());
          List<Line> rest = lines.stream().filter(line -> !line.row().isOfWindow()).toList();
          text.append(
              "\n%s: the geometric mean of %d rows is %s"
                  .formatted(name, lines.size(), mean(lines)));
          text.append(
              rest.size() < lines.size() && !rest.isEmpty()
                  ? ", and " + mean(rest) + " without windows"
                  : "");
          text.append("\n\n| Row | Muster, us | Open MPI, us | Ratio |\n|---|--:|--:|--:|\n");
          for (Line line : lines) {
            // The windows must not crowd out the worst of the rest.
            if (everyRow
                || lines.indexOf(line) < WORST
                || rest.subList(0, Math.min(WORST, rest.size())).contains(line)) {
              text.append(
                  "| %s | %s | %s | %s |\n"
                      .formatted(
                          line.row(),
                          Scoreboard.digits(line.muster()),
                          Scoreboard.digits(line.other()),
                          Scoreboard.digits(line.ratio())));
            }
          }
        });
    return text.toString();
  }

  private static Line line(WideRow row, List<Pair> pairs) {
    return new Line(
        row,
        Scoreboard.median(pairs.stream().mapToDouble(Pair::muster).sorted().toArray()),
        Scoreboard.median(pairs.stream().mapToDouble(Pair::other).sorted().toArray()),
        Scoreboard.median(
            pairs.stream().mapToDouble(p -> p.muster() / p.other()).sorted().toArray()));
  }

  private static String mean(List<Line> lines) {
    return Scoreboard.digits(
        Math.exp(lines.stream().mapToDouble(line -> Math.log(line.ratio())).average().orElse(0)));
  }
}
