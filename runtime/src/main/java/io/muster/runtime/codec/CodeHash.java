package io.muster.runtime.codec;

import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * A 64-bit hash of a sequence of words. It guards against accidents only, so two CRCs do, and they
 * spare a young JVM the loading of its security providers.
 */
final class CodeHash {
  private final StringBuilder text = new StringBuilder();

  void add(String word) {
    text.append(word.length()).append(':').append(word);
  }

  void add(int number) {
    text.append(number).append(',');
  }

  /** Returns at most 13 letters and digits. */
  String finish() {
    return of(text.toString().getBytes(StandardCharsets.UTF_8));
  }

  static String of(byte[] bytes) {
    CRC32 high = new CRC32();
    CRC32C low = new CRC32C();
    high.update(bytes);
    low.update(bytes);
    return Long.toUnsignedString(high.getValue() << 32 | low.getValue(), Character.MAX_RADIX);
  }
}
