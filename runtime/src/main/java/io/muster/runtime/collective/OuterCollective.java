package io.muster.runtime.collective;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The user's call for which this thread makes collectives, when Muster builds that call from public
 * ones. Those collectives carry its name. So they never match a collective that the user made on
 * another rank, and an error names what the user called.
 *
 * <p>The name goes with the thread, because other threads may use the same communicator, and
 * because a test may have wrapped it.
 */
public final class OuterCollective {
  private static final ThreadLocal<@Nullable CollectiveKind> CURRENT = new ThreadLocal<>();

  private OuterCollective() {}

  /** Runs {@code body}, which must run no code of the user's, as a part of {@code kind}. */
  public static <T extends @Nullable Object> T during(CollectiveKind kind, Supplier<T> body) {
    CollectiveKind before = CURRENT.get();
    CURRENT.set(kind);
    try {
      return body.get();
    } finally {
      CURRENT.set(before);
    }
  }

  /** Returns the signature under which this thread starts a collective. */
  static long sign(long signature) {
    CollectiveKind kind = CURRENT.get();
    return kind == null ? signature : Signature.renamed(signature, kind);
  }
}
