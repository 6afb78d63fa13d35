package io.muster.runtime.group;

import io.muster.runtime.codec.ExceptionData;
import org.jspecify.annotations.Nullable;

/**
 * The verdict that a JVM, or one rank in it, is gone. It is never taken back.
 *
 * @param slot that of the rank's {@link Incarnation}, or {@link #WHOLE_JVM}
 * @param how the words that follow the rank's name in a message, such as "was killed by signal 9"
 * @param thrown what its program threw, in which case it is dead for one run only
 */
public record Death(int jvm, int slot, String how, @Nullable ExceptionData thrown) {
  public static final int WHOLE_JVM = -1;

  public static Death ofJvm(int jvm, String how) {
    return new Death(jvm, WHOLE_JVM, how, null);
  }

  public boolean covers(Incarnation incarnation) {
    return incarnation.jvm() == jvm && (slot == WHOLE_JVM || slot == incarnation.slot());
  }

  public Incarnation incarnation() {
    return new Incarnation(jvm, slot);
  }
}
