package io.muster.runtime.collective;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Names the user's call that this thread is in, when Muster builds that call from public
 * collectives, as it does for {@code SharedFiles.write}. The inner collectives carry the outer
 * call's name in their signatures. So they never match a collective that the user made on another
 * rank, and an error names what the user called.
 *
 * <p>The name is kept for each thread, not for each communicator. Other threads may use the same
 * communicator, and a test may have wrapped the communicator in a proxy.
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
