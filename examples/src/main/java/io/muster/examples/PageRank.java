package io.muster.examples;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.SharedFiles;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the PageRank scores of a graph in an edge list. Each rank reads a share of the lines, and
 * owns a range of the pages. The links go to the owners of their sources, and in each step the
 * scores flow along them. No rank knows who will send to it, so both use {@code sparseAllToAll}.
 */
public record PageRank(Optional<Path> edges, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] pagerank [--edges FILE]
        --edges FILE  lines such as "0 7", for a link from page 0 to page 7; # begins a comment line
                      (a made-up graph, written to the working folder and deleted again)
      """;

  private static final Pattern LINK = Pattern.compile("(\\d{1,9})[\\s,]+(\\d{1,9})");
  private static final double DAMPING = 0.85;
  private static final int STEPS = 150;

  public static void main(String[] args) {
    Arguments.read(args, USAGE, PageRank::parse).ifPresent(Muster::run);
  }

  static PageRank parse(Arguments arguments) {
    return new PageRank(arguments.text("--edges").map(Path::of), System.out);
  }

  @Override
  public void run(Rank rank) throws IOException {
    Communicator world = rank.world();
    double[] read = edges.isPresent() ? read(world, edges.get()) : readMadeUp(world);
    int pages = 1 + (int) world.allReduce(Arrays.stream(read).max().orElse(-1), Op.MAX);
    if (pages == 0) {
      throw new IllegalArgumentException("the edge list has no link");
    }
    int width = (pages - 1) / world.size() + 1;
    int first = world.rank() * width;
    double[] links = sendToOwners(world, width, read);
    int[] degrees = new int[Math.max(0, Math.min(width, pages - first))];
    for (int i = 0; i < links.length; i += 2) {
      degrees[(int) links[i] - first]++;
    }

    double[] scores = new double[degrees.length];
    Arrays.fill(scores, 1.0 / pages);
    double[] flows = new double[links.length];
    double base = 0;
    for (int step = 0; step < STEPS; step++) {
      double flowing = 0;
      for (int i = 0; i < links.length; i += 2) {
        int source = (int) links[i] - first;
        flows[i] = links[i + 1];
        flows[i + 1] = DAMPING * scores[source] / degrees[source];
        flowing += flows[i + 1];
      }
      // What follows no link, as from a page that has none, is spread over all pages.
      base = (1 - world.allReduce(flowing, Op.SUM)) / pages;
      Arrays.fill(scores, base);
      double[] arrived = sendToOwners(world, width, flows);
      for (int i = 0; i < arrived.length; i += 2) {
        scores[(int) arrived[i] - first] += arrived[i + 1];
      }
    }

    // The check weighs both sides of PageRank's equation by page, and so needs no exchange.
    double error = 0;
    for (int i = 0; i < scores.length; i++) {
      error += Math.cos(first + i) * (scores[i] - base);
    }
    for (int i = 0; i < links.length; i += 2) {
      int source = (int) links[i] - first;
      error -= Math.cos(links[i + 1]) * DAMPING * scores[source] / degrees[source];
    }
    error = Math.abs(world.allReduce(error, Op.SUM));
    error += Math.abs(world.allReduce(Arrays.stream(scores).sum(), Op.SUM) - 1);
    report(world, pages, links.length / 2, first, scores);
    Verdict.announce(world, out, error < 1e-8, "scores that solve the equation and add up to 1");
  }

  /** Sends each pair of a page and a value to that page's owner, and returns what came here. */
  private static double[] sendToOwners(Communicator world, int width, double[] pairs) {
    Map<Integer, DoubleStream.Builder> byOwner = new HashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      int owner = (int) pairs[i] / width;
      byOwner.computeIfAbsent(owner, any -> DoubleStream.builder()).add(pairs[i]).add(pairs[i + 1]);
    }
    Map<Integer, Slice> to = new HashMap<>();
    byOwner.forEach((owner, own) -> to.put(owner, Slice.of(own.build().toArray())));
    Map<Integer, double[]> from = world.sparseAllToAll(to, double[].class);
    return from.values().stream().flatMapToDouble(Arrays::stream).toArray();
  }

  /** Returns this rank's share of the links, as pairs of a source and a target. */
  private static double[] read(Communicator world, Path file) {
    try (Stream<String> lines = SharedFiles.lines(world, file)) {
      return lines
          .map(String::strip)
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .flatMapToDouble(PageRank::parseLink)
          .toArray();
    }
  }

  private static DoubleStream parseLink(String line) {
    Matcher link = LINK.matcher(line);
    if (!link.matches()) {
      throw new IllegalArgumentException("expected two page numbers, but a line is: " + line);
    }
    return DoubleStream.of(Integer.parseInt(link.group(1)), Integer.parseInt(link.group(2)));
  }

  private static double[] readMadeUp(Communicator world) throws IOException {
    Path file = Path.of("pagerank-" + world.allReduce(System.nanoTime(), Op.MAX) + ".txt");
    try {
      if (world.rank() == 0) {
        IntStream links = IntStream.range(0, 30_000);
        Files.write(
            file, links.mapToObj(i -> i / 3 + " " + (i * i % 10_007) / (1 + i % 3)).toList());
      }
      world.barrier();
      double[] links = read(world, file);
      world.barrier();
      return links;
    } finally {
      if (world.rank() == 0) {
        Files.deleteIfExists(file);
      }
    }
  }

  private void report(Communicator world, int pages, long ownLinks, int first, double[] scores) {
    long links = world.allReduce(ownLinks, Op.SUM);
    double best = world.allReduce(Arrays.stream(scores).max().orElse(0), Op.MAX);
    IntStream own = IntStream.range(0, scores.length).filter(i -> scores[i] == best);
    long page = world.allReduce((long) own.map(i -> first + i).min().orElse(pages), Op.MIN);
    if (world.rank() == 0) {
      out.println(pages + " pages, " + links + " links");
      out.printf(Locale.ROOT, "page %s has the highest score, %.8f%n", page, best);
    }
  }
}
