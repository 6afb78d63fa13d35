package io.muster.bootstrap.profile;

import io.muster.bootstrap.profile.JobProfile.Delay;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** A job's profile as one screen of text, whatever the number of ranks. */
final class ProfileText {
  private static final int MAX_RANKS = 8;
  private static final int MAX_SITES = 6;
  private static final int MAX_SPANS = 4;
  private static final int MAX_DELAYS = 2;

  private static final List<ToDoubleFunction<RankTimes>> COLUMNS =
      List.of(
          rank -> RankTimes.sum(rank.computing),
          rank -> RankTimes.sum(rank.inCalls),
          rank -> RankTimes.sum(rank.waiting),
          rank -> rank.collecting);

  private final JobProfile profile;
  private final List<String> lines = new ArrayList<>();

  private ProfileText(JobProfile profile) {
    this.profile = profile;
  }

  static String of(JobProfile profile) {
    if (profile.ranks().isEmpty()) {
      return "there is no profile, since no rank has run";
    }
    ProfileText text = new ProfileText(profile);
    text.add(
        "the profile of %s, on %s rank%s for %s",
        profile.program(),
        profile.ranks().size(),
        profile.ranks().size() == 1 ? "" : "s",
        time(profile.seconds()));
    text.addRanks();
    text.addSites();
    text.addSpans();
    text.add("");
    verdicts(profile).stream().limit(MAX_DELAYS).forEach(verdict -> text.add("%s", verdict));
    return String.join("\n", text.lines);
  }

  /**
   * Adds a line. Control characters are replaced, so that a user's text cannot move the cursor or
   * forge a line.
   */
  private void add(String format, Object... values) {
    lines.add(format(format, values).replaceAll("\\p{Cc}", "?").stripTrailing());
  }

  private void addRanks() {
    String row = "%-7s %19s %19s %19s %11s";
    List<RankTimes> ranks = profile.ranks();
    add("");
    add(row, "rank", "computing", "in calls", "waiting", "in GC");
    if (ranks.size() <= MAX_RANKS) {
      for (RankTimes rank : ranks) {
        List<Object> cells = new ArrayList<>(List.of(rank.id));
        COLUMNS.forEach(column -> cells.add(time(column.applyAsDouble(rank))));
        add(row, cells.toArray());
      }
      return;
    }
    add(row, spread("least", 0, true));
    add(row, spread("median", ranks.size() / 2, false));
    add(row, spread("most", ranks.size() - 1, true));
  }

  /**
   * Returns a row that has, for each column, the value at one place in that column's sorted order.
   */
  private Object[] spread(String title, int place, boolean named) {
    List<Object> cells = new ArrayList<>(List.of(title));
    for (ToDoubleFunction<RankTimes> column : COLUMNS) {
      RankTimes rank =
          profile.ranks().stream().sorted(Comparator.comparingDouble(column)).toList().get(place);
      boolean isOwn = named && cells.size() < COLUMNS.size();
      cells.add((isOwn ? "rank " + rank.id + ": " : "") + time(column.applyAsDouble(rank)));
    }
    return cells.toArray();
  }

  private void addSites() {
    String row = "%9s %9s %11s %10s  %s";
    if (!profile.sites().isEmpty()) {
      add("");
      add(row, "time", "waiting", "calls", "sent", "call site, summed over the ranks");
    }
    for (Total site : profile.sites().stream().limit(MAX_SITES).toList()) {
      String about = site.estimated ? "~" : "";
      add(
          row,
          time(site.seconds()),
          time(site.waiting()),
          about + format("%,d", site.count),
          about + size(site.bytes),
          describe(site));
    }
  }

  private void addSpans() {
    String row = "%9s %11s %20s  %s";
    if (!profile.spans().isEmpty()) {
      add("");
      add(row, "time", "times", "most", "span");
    }
    for (Total span : profile.spans().stream().limit(MAX_SPANS).toList()) {
      String most = "rank " + span.most().getKey() + ": " + time(span.most().getValue());
      add(row, time(span.seconds()), format("%,d", span.count), most, span.name);
    }
  }

  /** Says in sentences whom the others waited for. */
  static List<String> verdicts(JobProfile profile) {
    List<String> verdicts = new ArrayList<>();
    for (Delay delay : profile.delays()) {
      String line = delay.rank().busiestLine();
      verdicts.add(
          format("The others waited %s for rank %s", time(delay.seconds()), delay.rank().id)
              + profile
                  .whereOthersWaited(delay.rank())
                  .map(site -> ", mostly in " + describe(site))
                  .orElse("")
              + (line.isEmpty() ? "." : ". It computed mostly at " + line + "."));
    }
    return verdicts.isEmpty()
        ? List.of("No one rank kept the others waiting by computing more than they did.")
        : verdicts;
  }

  private static String describe(Total site) {
    return site.line.isEmpty() ? site.name : (site.name + " at " + site.line).strip();
  }

  private static String time(double seconds) {
    return seconds >= 1 ? format("%.2f s", seconds) : format("%.1f ms", seconds * 1e3);
  }

  private static String size(long bytes) {
    int power = Math.min(4, Math.max(0, (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10));
    return power == 0
        ? bytes + " B"
        : format("%.1f %ciB", bytes / Math.pow(1024, power), "KMGT".charAt(power - 1));
  }

  private static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
