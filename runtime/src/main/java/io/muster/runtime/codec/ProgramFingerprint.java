package io.muster.runtime.codec;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;

/** Tells one build of a program from another, so that a resumed job can say that it has changed. */
public final class ProgramFingerprint {
  private ProgramFingerprint() {}

  /** Returns a short text that changes with the code of a class, or "" if that cannot be read. */
  public static String of(Class<?> root) {
    try (InputStream in =
        root.getResourceAsStream("/" + root.getName().replace('.', '/') + ".class")) {
      if (in == null) {
        return "";
      }
      CRC32 hash = new CRC32();
      hash.update(in.readAllBytes());
      return Long.toString(hash.getValue(), Character.MAX_RADIX);
    } catch (IOException e) {
      return "";
    }
  }
}
