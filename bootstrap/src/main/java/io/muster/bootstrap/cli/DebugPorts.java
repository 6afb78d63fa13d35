package io.muster.bootstrap.cli;

import io.muster.bootstrap.process.LaunchException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values of {@code --debug}. */
final class DebugPorts {
  /** The port that most IDEs offer. Each further rank takes the next. */
  private static final int FIRST_PORT = 5005;

  private static final int LAST_PORT = 65_535;
  private static final Pattern VALUE = Pattern.compile("([0-9]{1,9})(?::([0-9]{1,5}))?");

  private DebugPorts() {}

  /** Returns each rank's port, or throws {@link LaunchException}. */
  static Map<Integer, Integer> parse(List<String> values, int ranks) {
    Map<Integer, Integer> ports = new HashMap<>();
    for (String value : values) {
      Matcher parts = VALUE.matcher(value);
      if (!parts.matches()) {
        throw LaunchException.usage("--debug takes RANK or RANK:PORT, not '%s'".formatted(value));
      }
      int rank = Integer.parseInt(parts.group(1));
      int port =
          parts.group(2) == null ? FIRST_PORT + ports.size() : Integer.parseInt(parts.group(2));
      if (rank >= ranks) {
        throw LaunchException.usage(
            "--debug %s: the job's ranks are 0 to %s".formatted(value, ranks - 1));
      } else if (port < 1 || port > LAST_PORT) {
        throw LaunchException.usage(
            "--debug %s: a port is from 1 to %s".formatted(value, LAST_PORT));
      } else if (ports.containsValue(port) || ports.put(rank, port) != null) {
        throw LaunchException.usage(
            "--debug %s: each rank takes one port, and each port one rank".formatted(value));
      }
    }
    return ports;
  }
}
