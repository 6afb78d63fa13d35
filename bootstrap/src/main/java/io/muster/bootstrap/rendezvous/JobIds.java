package io.muster.bootstrap.rendezvous;

import io.muster.actors.security.Secret;
import java.util.HexFormat;

/** Names one incarnation of a job. The name is public: it appears in the names of files. */
public final class JobIds {
  private JobIds() {}

  /** Returns a name that sorts after those of the jobs founded earlier, as far as clocks agree. */
  static String byAge() {
    return HexFormat.of().toHexDigits(System.currentTimeMillis()) + fresh();
  }

  public static String fresh() {
    return HexFormat.of().formatHex(Secret.nonce(8));
  }
}
