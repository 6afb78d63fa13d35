package io.muster.runtime.window;

import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a window needs to know to reach other members' memory without a message. */
public interface Vicinity {
  /** How near a member is. */
  enum Distance {
    SAME_JVM,
    SAME_HOST,
    FAR
  }

  /** Call it under the lock. */
  Distance distanceTo(int rank);

  /**
   * Call it under the lock. Puts a question to a member of this JVM under that member's lock too.
   * Returns null if its end of the communicator is gone.
   */
  <T> @Nullable T ask(int rank, Function<Windows, @Nullable T> question);

  MemoryFiles files();

  /** Returns the number, never 0, that stands for this JVM in a {@link Gate} that it holds. */
  long signature();

  /** Call it under the lock. Tells whether the JVM with that signature is dead. */
  boolean isGone(long signature);

  /** Call it under the lock. If a member's whole JVM is dead, returns a signature to bar. */
  OptionalLong signatureIfGone(int rank);
}
