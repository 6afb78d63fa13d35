package io.muster.bootstrap.hosts;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One line of a hostfile: hosts separated by commas, then the options that apply to them all. */
final class HostLine {
  private static final Pattern LOOSE_PUNCTUATION = Pattern.compile(" ?([,=]) ?");
  private static final Pattern LOOSE_COUNT = Pattern.compile(" : ?|(?<!:): (?=\\d)");
  private static final Pattern BRACKETED_IPV6 =
      Pattern.compile("\\[([^\\]:]*+:[^\\]]*+)](?::(.*))?");
  private static final Pattern COUNT = Pattern.compile("\\d{1,7}");

  /** Grid Engine's columns: the host, its slots, the queue and the processors. */
  private static final Pattern GRID_ENGINE =
      Pattern.compile("(\\S+ \\d+) (?:\\S+ (?:UNDEFINED|<NULL>)|\\S+@\\S+ \\d[\\d,:-]*)");

  /** The options of a line, each null unless given. */
  private record Counts(@Nullable Integer slots, @Nullable Integer most) {}

  private HostLine() {}

  /** Returns a host for each mention, repeats included; none for a blank line or a comment. */
  static List<Host> parse(String line) {
    int comment = line.indexOf('#');
    String text = HostfileText.tidy(comment < 0 ? line : line.substring(0, comment));
    Matcher gridEngine = GRID_ENGINE.matcher(text);
    if (gridEngine.matches()) {
      text = gridEngine.group(1);
    }
    text = LOOSE_PUNCTUATION.matcher(text).replaceAll("$1");
    String[] words = LOOSE_COUNT.matcher(text).replaceAll(":").split(" ", -1);
    List<String> entries = entries(words[0]);
    if (entries.isEmpty() && words.length > 1) {
      throw new IllegalArgumentException(HostfileText.quote(text) + " names no host.");
    }
    Counts counts = counts(words);
    List<Host> hosts = new ArrayList<>();
    for (String entry : entries) {
      addEntry(entry, counts, hosts);
    }
    return hosts;
  }

  private static Counts counts(String[] words) {
    Integer slots = null;
    Integer most = null;
    for (int i = 1; i < words.length; i++) {
      String word = COUNT.matcher(words[i]).matches() ? "slots=" + words[i] : words[i];
      int equals = word.indexOf('=');
      String value = word.substring(equals + 1);
      switch (word.substring(0, equals + 1).toLowerCase(Locale.ROOT)) {
        case "slots=", "slot=", "cpu=", "count=" -> slots = once(slots, count(value));
        case "max_slots=", "max-slots=" -> most = once(most, count(value));
        default ->
            throw new IllegalArgumentException(
                "cannot read "
                    + HostfileText.quote(word)
                    + ". After a host come only slots=N and max_slots=N; put other hosts on their own lines, and start a comment with #.");
      }
    }
    return new Counts(slots, most);
  }

  /** Splits at the commas outside brackets. */
  private static List<String> entries(String list) {
    List<String> entries = new ArrayList<>();
    boolean inRange = false;
    int start = 0;
    for (int i = 0; i <= list.length(); i++) {
      if (i == list.length() || (list.charAt(i) == ',' && !inRange)) {
        if (i > start) {
          entries.add(list.substring(start, i));
        }
        start = i + 1;
      } else if (list.charAt(i) == '[' || list.charAt(i) == ']') {
        inRange = list.charAt(i) == '[';
      }
    }
    return entries;
  }

  private static void addEntry(String entry, Counts counts, List<Host> hosts) {
    int at = entry.lastIndexOf('@');
    String user = at < 0 ? null : entry.substring(0, at);
    String name = entry.substring(at + 1);
    String count = null;
    Matcher ipv6 = BRACKETED_IPV6.matcher(name);
    int colon = name.indexOf(':');
    if (ipv6.matches()) {
      name = ipv6.group(1);
      count = ipv6.group(2);
    } else if (colon >= 0 && colon == name.lastIndexOf(':')) {
      count = name.substring(colon + 1);
      name = name.substring(0, colon);
    }
    int slots =
        Objects.requireNonNullElse(counts.slots(), Objects.requireNonNullElse(counts.most(), 1));
    if (count != null) {
      slots = once(counts.slots(), count(count));
    }
    for (String each : HostRange.expand(name)) {
      hosts.add(new Host(each, user, slots, counts.most()));
    }
    if (hosts.size() > HostRange.MAX_HOSTS) {
      throw HostRange.tooMany();
    }
  }

  private static int once(@Nullable Integer earlier, int count) {
    if (earlier != null && earlier != count) {
      throw new IllegalArgumentException(
          "the slots are given twice, as %s and %s. Keep one.".formatted(earlier, count));
    }
    return count;
  }

  private static int count(String text) {
    int count = COUNT.matcher(text).matches() ? Integer.parseInt(text) : 0;
    if (count < 1 || count > Host.MAX_SLOTS) {
      throw new IllegalArgumentException(
          "slots must be a whole number from 1 to %s, not %s."
              .formatted(Host.MAX_SLOTS, HostfileText.quote(text)));
    }
    return count;
  }
}
