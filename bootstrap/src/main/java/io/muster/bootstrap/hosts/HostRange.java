package io.muster.bootstrap.hosts;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Slurm's notation for many names, such as {@code gpu[001,007-009]} and {@code r[1-2]n[1-4]}. */
final class HostRange {
  static final int MAX_HOSTS = 100_000;

  private static final int MAX_NAME = 254;
  private static final Pattern GROUP = Pattern.compile("\\[([^\\[\\]]*+)]");
  private static final Pattern SPAN = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");

  private HostRange() {}

  /** Returns the names in order, the last group counting fastest. */
  static List<String> expand(String pattern) {
    List<String> names = List.of("");
    Matcher group = GROUP.matcher(pattern);
    int end = 0;
    while (group.find()) {
      List<String> numbers = numbers(group.group(1), MAX_HOSTS / names.size(), pattern);
      names = extend(names, pattern.substring(end, group.start()), numbers, pattern);
      end = group.end();
    }
    return extend(names, pattern.substring(end), List.of(""), pattern);
  }

  static IllegalArgumentException tooMany() {
    return new IllegalArgumentException(
        "the list expands to more than 100,000 hosts. Check its ranges.");
  }

  private static List<String> extend(
      List<String> names, String literal, List<String> endings, String pattern) {
    if (literal.contains("[") || literal.contains("]")) {
      throw new IllegalArgumentException(
          HostfileText.quote(pattern)
              + " has an unmatched bracket. A range looks like node[01-04,09].");
    }
    if (names.get(0).length() + literal.length() > MAX_NAME) {
      throw new IllegalArgumentException(
          HostfileText.quote(pattern) + " is too long for a host name.");
    }
    List<String> longer = new ArrayList<>();
    for (String name : names) {
      for (String ending : endings) {
        longer.add(name + literal + ending);
      }
    }
    return longer;
  }

  private static List<String> numbers(String group, int limit, String pattern) {
    List<String> numbers = new ArrayList<>();
    for (String part : group.split(",", -1)) {
      Matcher span = SPAN.matcher(part);
      if (!span.matches()) {
        throw new IllegalArgumentException(
            HostfileText.quote(pattern) + " has a bad range. A range looks like node[01-04,09].");
      }
      long first = Long.parseLong(span.group(1));
      long last = span.group(2) == null ? first : Long.parseLong(span.group(2));
      if (last < first) {
        throw new IllegalArgumentException(
            "the range "
                + HostfileText.quote(part)
                + " runs backwards. Put the lower number first.");
      }
      if (last - first >= limit - numbers.size()) {
        throw tooMany();
      }
      for (long number = first; number <= last; number++) {
        String digits = Long.toString(number);
        numbers.add("0".repeat(Math.max(0, span.group(1).length() - digits.length())) + digits);
      }
    }
    return numbers;
  }
}
