package io.muster.examples.service;

import io.muster.Rank;
import io.muster.Task;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** One rank's lines of the text. It stays in {@link Rank#local}; only results travel. */
final class Shard {
  record Line(long number, String text) {}

  /** How many lines of one shard match, and the first of them. */
  record Hits(long count, List<Line> first) {}

  private final List<Line> lines = new ArrayList<>();

  /** Keeps every n-th line of the text, for n ranks. Lines count from 1. */
  private Shard(Stream<String> text, int rank, int ranks) {
    Iterator<String> each = text.iterator();
    for (long index = 0; each.hasNext(); index++) {
      String line = each.next();
      if (index % ranks == rank) {
        lines.add(new Line(index + 1, line));
      }
    }
  }

  static void load(Rank rank, Stream<String> text) {
    rank.local(Shard.class, () -> new Shard(text, rank.world().rank(), rank.world().size()));
  }

  /** Returns the task that every rank runs for one request. */
  static Task<Hits> search(String query, int limit) {
    return rank -> rank.local(Shard.class, Shard::missing).find(query, limit);
  }

  private static Shard missing() {
    throw new IllegalStateException("this rank has loaded no text");
  }

  private Hits find(String query, int limit) {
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
