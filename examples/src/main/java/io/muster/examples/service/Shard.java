package io.muster.examples.service;

import io.muster.Rank;
import io.muster.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * One rank's lines of the text. It stays in {@link Rank#local}; only results travel. The rank's
 * place in a call's world decides which lines it holds, so every call covers the whole text,
 * whoever has come or gone.
 */
final class Shard {
  record Line(long number, String text) {}

  /** How many lines of one shard match, and the first of them. */
  record Hits(long count, List<Line> first) {}

  /** The whole text, which every JVM can read. */
  interface Text {
    Stream<String> lines() throws IOException;
  }

  private List<Integer> place = List.of();
  private List<Line> held = List.of();

  /** Returns the task that every rank runs for one request. */
  static Task<Hits> search(String query, int limit) {
    return rank ->
        find(
            rank.local(Shard.class, Shard::new)
                .linesAt(rank.world().rank(), rank.world().size(), rank.local(Text.class)),
            query,
            limit);
  }

  /** Keeps every n-th line of the text, for n ranks. Lines count from 1. */
  private synchronized List<Line> linesAt(int rank, int ranks, Text text) throws IOException {
    if (!place.equals(List.of(rank, ranks))) {
      List<Line> lines = new ArrayList<>();
      try (Stream<String> all = text.lines()) {
        Iterator<String> each = all.iterator();
        for (long index = 0; each.hasNext(); index++) {
          String line = each.next();
          if (index % ranks == rank) {
            lines.add(new Line(index + 1, line));
          }
        }
      }
      held = lines;
      place = List.of(rank, ranks);
    }
    return held;
  }

  private static Hits find(List<Line> lines, String query, int limit) {
    long count = 0;
    List<Line> first = new ArrayList<>();
    for (Line line : lines) {
      if (line.text().contains(query) && count++ < limit) {
        first.add(line);
      }
    }
    return new Hits(count, first);
  }
}
