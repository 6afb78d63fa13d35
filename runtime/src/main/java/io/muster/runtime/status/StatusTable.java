package io.muster.runtime.status;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** Prints reports for people. Ranks in one state at one line form a group, so many fit a screen. */
public final class StatusTable {
  /** A group up to this size shows each rank's own call, if the calls differ. */
  private static final int MAX_DETAILED = 8;

  private static final int MAX_LISTED = 6;

  private StatusTable() {}

  public static String render(List<RankReport> reports, List<String> unanswered) {
    List<RankReport> sorted =
        reports.stream().sorted(Comparator.comparingInt(RankReport::id)).toList();
    StringBuilder text = new StringBuilder();
    for (List<RankReport> group :
        groups(sorted, r -> List.of(r.state(), r.line(), shape(r.call())))) {
      if (group.size() <= MAX_DETAILED) {
        groups(group, r -> List.of(r.call(), r.nearMiss())).forEach(alike -> describe(alike, text));
      } else {
        describe(group, text);
      }
    }
    unanswered.forEach(line -> text.append(line).append('\n'));
    return text.toString();
  }

  private static Collection<List<RankReport>> groups(
      List<RankReport> reports, Function<RankReport, List<String>> key) {
    Map<List<String>, List<RankReport>> groups = new LinkedHashMap<>();
    reports.forEach(r -> groups.computeIfAbsent(key.apply(r), k -> new ArrayList<>()).add(r));
    return groups.values();
  }

  private static String shape(String call) {
    return call.replaceAll("\\d+", "#");
  }

  private static void describe(List<RankReport> group, StringBuilder text) {
    RankReport first = group.get(0);
    text.append(ranks(group.stream().map(RankReport::id).toList()))
        .append(" on ")
        .append(abridged(group.stream().map(RankReport::host).distinct().toList()))
        .append(": ")
        .append(first.state());
    if (!first.call().isEmpty()) {
      boolean alike = group.stream().allMatch(r -> r.call().equals(first.call()));
      text.append(duration(group)).append(alike ? " in " : " in calls like ").append(first.call());
    }
    List<Integer> awaited = group.stream().flatMap(r -> r.waitsFor().stream()).toList();
    if (!awaited.isEmpty()) {
      text.append(", for ").append(ranks(awaited));
    }
    text.append('\n');
    if (!first.line().isEmpty()) {
      text.append("    at ").append(first.line()).append('\n');
    }
    group.stream()
        .filter(r -> !r.nearMiss().isEmpty())
        .findFirst()
        .ifPresent(
            r -> text.append("    rank %s has not received: %s\n".formatted(r.id(), r.nearMiss())));
    List<String> queues = new ArrayList<>();
    count(group, RankReport::pendingReceives, "pending receives", queues);
    count(group, RankReport::unreceivedMessages, "unreceived messages", queues);
    count(group, RankReport::pendingTasks, "pending tasks", queues);
    if (!queues.isEmpty()) {
      text.append("    ").append(String.join(", ", queues)).append('\n');
    }
  }

  private static String duration(List<RankReport> group) {
    LongSummaryStatistics millis =
        group.stream().mapToLong(RankReport::waitedMillis).summaryStatistics();
    String least = String.format(Locale.ROOT, "%.1f", millis.getMin() / 1e3);
    String most = String.format(Locale.ROOT, "%.1f", millis.getMax() / 1e3);
    return millis.getMax() == 0
        ? ""
        : " " + (least.equals(most) ? most : least + "-" + most) + " s";
  }

  private static void count(
      List<RankReport> group, ToIntFunction<RankReport> queue, String name, List<String> out) {
    Map<Integer, Integer> byRank = new LinkedHashMap<>();
    group.forEach(r -> byRank.put(r.id(), queue.applyAsInt(r)));
    long sum = byRank.values().stream().mapToLong(Integer::longValue).sum();
    if (sum > 0) {
      out.add(name + ": " + sum);
    }
  }

  /** Returns such as "rank 3" or "ranks 0-5, 9". */
  public static String ranks(Collection<Integer> ids) {
    TreeSet<Integer> left = new TreeSet<>(ids);
    String noun = left.size() == 1 ? "rank " : "ranks ";
    List<String> runs = new ArrayList<>();
    while (!left.isEmpty()) {
      int from = left.first();
      int to = from;
      while (left.remove(to)) {
        to++;
      }
      runs.add(to - from == 1 ? String.valueOf(from) : from + "-" + (to - 1));
    }
    return runs.isEmpty() ? "no ranks" : noun + abridged(runs);
  }

  private static String abridged(List<String> items) {
    String listed = items.stream().limit(MAX_LISTED).collect(Collectors.joining(", "));
    return items.size() > MAX_LISTED
        ? listed + " and " + (items.size() - MAX_LISTED) + " more"
        : listed;
  }
}
