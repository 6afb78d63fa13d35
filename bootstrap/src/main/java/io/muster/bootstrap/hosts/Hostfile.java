package io.muster.bootstrap.hosts;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * Reads hostfiles and host lists into distinct hosts, in order of first mention. It resolves no
 * name. Bad input gives an {@link IllegalArgumentException} whose message is ready for the user.
 */
public final class Hostfile {
  private static final int MAX_BYTES = 16 << 20;

  /** Leaves room for a file that repeats each host once for every core. */
  private static final int MAX_MENTIONS = 2_000_000;

  private final Map<String, Host> hosts = new LinkedHashMap<>();
  private int mentions;

  private Hostfile() {}

  public static List<Host> read(Path file) {
    Hostfile found = new Hostfile();
    int number = 0;
    for (String line : HostfileText.decode(bytesOf(file)).lines().toList()) {
      number++;
      try {
        found.add(line);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "%s, line %s: %s".formatted(file, number, e.getMessage()), e);
      }
    }
    return found.all(file.toString());
  }

  /** Reads the value of {@code --hosts}, where spaces and line ends separate hosts as commas do. */
  public static List<Host> parseList(String list) {
    Hostfile found = new Hostfile();
    try {
      for (String line : list.lines().toList()) {
        found.add(line.contains("=") ? line : HostfileText.tidy(line).replaceAll("[ ,]+", ","));
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("--hosts: " + e.getMessage(), e);
    }
    return found.all("--hosts");
  }

  private static byte[] bytesOf(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IllegalArgumentException(file + " is over 16 MiB, too large for a hostfile.");
      }
      return bytes;
    } catch (IOException e) {
      String reason =
          e instanceof NoSuchFileException
              ? "no such file"
              : e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
      throw new IllegalArgumentException(
          "Cannot read the hostfile %s: %s.".formatted(file, reason), e);
    }
  }

  private void add(String line) {
    for (Host host : HostLine.parse(line)) {
      hosts.merge(host.name().toLowerCase(Locale.ROOT), host, Hostfile::combine);
      if (hosts.size() > HostRange.MAX_HOSTS) {
        throw HostRange.tooMany();
      }
      if (++mentions > MAX_MENTIONS) {
        throw new IllegalArgumentException(
            "hosts are mentioned more than 2,000,000 times. Use slots=N in place of repeats.");
      }
    }
  }

  private static Host combine(Host first, Host again) {
    String user = first.user() != null ? first.user() : again.user();
    if (again.user() != null && !again.user().equals(user)) {
      throw new IllegalArgumentException(
          "%s is listed for two users, %s and %s. Keep one."
              .formatted(first.name(), user, again.user()));
    }
    Integer most = null;
    if (first.maxSlots() != null || again.maxSlots() != null) {
      most =
          Math.min(
              Host.MAX_SLOTS,
              Objects.requireNonNullElse(first.maxSlots(), first.slots())
                  + Objects.requireNonNullElse(again.maxSlots(), again.slots()));
    }
    return new Host(first.name(), user, first.slots() + again.slots(), most);
  }

  private List<Host> all(String source) {
    if (hosts.isEmpty()) {
      throw new IllegalArgumentException(
          source + " names no host. List at least one, as in node1:4.");
    }
    return List.copyOf(hosts.values());
  }
}
