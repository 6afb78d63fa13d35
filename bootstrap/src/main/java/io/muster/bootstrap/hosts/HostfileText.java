package io.muster.bootstrap.hosts;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Text as editors and shells save it, and as it is safe to show again. */
final class HostfileText {
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cf}\\x1a]");
  private static final Pattern SPACES = Pattern.compile("\\h+");
  private static final int MAX_QUOTED = 80;

  private HostfileText() {}

  /** Reads UTF-8, UTF-16 or UTF-32, with or without a byte order mark. */
  static String decode(byte[] bytes) {
    int head = ByteBuffer.wrap(Arrays.copyOf(bytes, 4)).getInt();
    Charset charset = UTF_8;
    if (bytes.length >= 4 && (head == 0xfffe0000 || (head & 0xffffff) == 0)) {
      charset = Charset.forName("UTF-32LE");
    } else if (bytes.length >= 4 && head >>> 16 == 0) {
      charset = Charset.forName("UTF-32BE");
    } else if (bytes.length >= 2 && (head >>> 16 == 0xfffe || bytes[1] == 0)) {
      charset = UTF_16LE;
    } else if (bytes.length >= 2 && (head >>> 16 == 0xfeff || bytes[0] == 0)) {
      charset = UTF_16BE;
    }
    return new String(bytes, charset);
  }

  /** Drops invisible marks and turns each run of spaces, of any kind, into one plain space. */
  static String tidy(String line) {
    return SPACES.matcher(INVISIBLE.matcher(line).replaceAll("")).replaceAll(" ").strip();
  }

  /** Quotes input for a message: short, and with nothing that a terminal would act on. */
  static String quote(String text) {
    String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
    return "'" + shown.replaceAll("\\p{C}", "?") + "'";
  }
}
