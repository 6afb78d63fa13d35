package io.muster.bootstrap.hosts;

import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A machine and how many ranks it takes. Neither the name nor the user can be mistaken for an
 * option or for shell text. An IPv6 address has no brackets.
 *
 * @param maxSlots the most ranks that it takes when oversubscribed; null for any number
 */
public record Host(String name, @Nullable String user, int slots, @Nullable Integer maxSlots) {
  static final int MAX_SLOTS = 1_000_000;

  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,253}");
  private static final Pattern USER = Pattern.compile("\\w[\\w.@-]{0,255}");
  private static final Pattern NUMERIC = Pattern.compile("[\\d.]+");
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
  private static final Pattern IPV6 = Pattern.compile("([\\p{XDigit}:.]{2,45})(%[\\w.-]{1,32})?");

  public Host {
    if (name.contains(":")
        ? !isIpv6(name)
        : NUMERIC.matcher(name).matches() && !IPV4.matcher(name).matches()) {
      throw new IllegalArgumentException(
          HostfileText.quote(name)
              + " is not an IP address. Give slots as HOST:N, [IPV6]:N or HOST slots=N.");
    }
    if (!name.contains(":") && !NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          HostfileText.quote(name)
              + " is not a host name. Use letters, digits, '_', '.' and '-', and start with a letter or a digit.");
    }
    if (user != null && !USER.matcher(user).matches()) {
      throw new IllegalArgumentException(
          HostfileText.quote(user)
              + " is not a user name. Use letters, digits, '_', '.' and '-', and start with a letter or a digit.");
    }
    if (slots < 1 || slots > MAX_SLOTS) {
      throw new IllegalArgumentException(
          "%s has %s slots, and a host takes from 1 to %s.".formatted(name, slots, MAX_SLOTS));
    }
    if (maxSlots != null && slots > maxSlots) {
      throw new IllegalArgumentException(
          "slots=%s is more than max_slots=%s.".formatted(slots, maxSlots));
    }
  }

  public Host(String name, @Nullable String user, int slots) {
    this(name, user, slots, null);
  }

  private static boolean isIpv6(String name) {
    Matcher address = IPV6.matcher(name);
    try {
      // URI checks the syntax and, unlike InetAddress, never asks a resolver.
      return address.matches() && URI.create("//[" + address.group(1) + "]").getHost() != null;
    } catch (IllegalArgumentException malformed) {
      return false;
    }
  }
}
