package io.muster.runtime.event;

import io.muster.MusterException;
import io.muster.TaskFailedException;
import io.muster.runtime.codec.ObjectCodec;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How an event ended. What came from another rank stays encoded until someone asks, because
 * decoding runs user code and outcomes are made under the lock.
 */
public final class Outcome {
  public static final Outcome DONE = value(null);

  /** Taken only for failures. */
  private static final Object UNSEEN_LOCK = new Object();

  private final @Nullable Result wire;
  private final @Nullable Function<Scope, Object> decoder;
  private final boolean failed;
  private boolean decoded;
  private @Nullable Object value;
  private @Nullable RuntimeException exception;
  private boolean excused;

  /** The last large encoding of a value that has no {@link #wire} form. */
  private @Nullable Result copy;

  // Guarded by UNSEEN_LOCK, because this object's monitor is held while user code runs.
  private UnseenFailures.@Nullable Entry unseen;
  private boolean thrown;

  private Outcome(
      @Nullable Result wire,
      @Nullable Function<Scope, Object> decoder,
      @Nullable Object value,
      @Nullable RuntimeException exception) {
    this.wire = wire;
    this.decoder = decoder;
    this.value = value;
    this.exception = exception;
    this.failed = exception != null || (wire != null && wire.failure() != null);
    this.decoded = exception != null;
  }

  public static Outcome value(@Nullable Object value) {
    return new Outcome(null, null, value, null);
  }

  /** For a value that takes user code to make. */
  public static Outcome decodedBy(Function<Scope, Object> decoder) {
    return new Outcome(null, decoder, null, null);
  }

  /** For an exception that the runtime made. */
  public static Outcome failed(RuntimeException own) {
    return new Outcome(null, null, null, own);
  }

  /**
   * For what is pending when its communicator or the like ends. An {@link IllegalStateException}
   * then says only that something was closed, which is no {@linkplain #isFault fault}.
   */
  public static Outcome refused(RuntimeException own) {
    Outcome outcome = failed(own);
    outcome.excused = own instanceof IllegalStateException;
    return outcome;
  }

  public static Outcome of(Result wire) {
    return new Outcome(wire, null, null, null);
  }

  /** For what user code threw in this JVM. Never call it under the lock. */
  public static Outcome thrownBy(String what, Throwable thrown, @Nullable Scope scope) {
    Failure failure = Failure.thrownBy(what, thrown, codecOf(scope));
    RuntimeException exception =
        thrown instanceof MusterException own
            ? own
            : new TaskFailedException(failure.message(), thrown);
    return new Outcome(Result.failed(failure), null, null, exception);
  }

  /** Returns the same outcome for another holder, who gets a copy of its own of the value. */
  public Outcome anew() {
    return failed || wire == null ? this : of(wire);
  }

  public boolean hasFailed() {
    return failed;
  }

  /**
   * Tells whether this is a failure that the program has caused, by what its code threw or by what
   * it asked for. A death, a revocation and a cancellation are not, and have their own rules.
   */
  boolean isFault() {
    if (!failed || excused) {
      return false;
    }
    Failure failure = wire == null ? null : wire.failure();
    Failure.Type type =
        failure != null ? failure.type() : Failure.typeOf(Objects.requireNonNull(exception));
    return type != Failure.Type.RANK_FAILED
        && type != Failure.Type.REVOKED
        && type != Failure.Type.CANCELLED;
  }

  /**
   * Counts an unattended event that has this fault (1), or one that has been attended to (-1). The
   * rank of the first such event answers for it.
   */
  void countUnseen(UnseenFailures rank, int change) {
    synchronized (UNSEEN_LOCK) {
      if (!thrown) {
        if (unseen == null) {
          Failure failure = Objects.requireNonNull(wire()).failure();
          unseen = rank.newEntry(this, Objects.requireNonNull(failure));
        }
        unseen.count(change);
      }
    }
  }

  private void onThrown() {
    synchronized (UNSEEN_LOCK) {
      thrown = true;
      if (unseen != null) {
        unseen.onThrown();
      }
    }
  }

  /**
   * Returns an earlier encoding of this outcome's value if it equals a new one. The program may
   * have changed the object in between, and otherwise a rank need not be sent it again.
   */
  synchronized Result unlessUnchanged(Result encoded) {
    Result earlier = copy;
    if (earlier != null && earlier.hasBytesOf(encoded)) {
      return earlier;
    }
    copy = encoded.isLarge() ? encoded : null;
    return encoded;
  }

  /** Returns the form that travels, or null if a value would have to be encoded first. */
  public @Nullable Result wire() {
    if (wire != null || decoder != null) {
      return wire;
    }
    if (exception != null) {
      return Result.failed(Failure.of(exception));
    }
    return value == null ? Result.NULL : null;
  }

  /** Returns the value or throws the failure. Never call it under the lock. */
  public @Nullable Object get(@Nullable Scope scope) {
    if (wire != null || decoder != null) {
      decode(scope);
    }
    if (exception != null) {
      onThrown();
      throw Failure.copyOf(exception);
    }
    return value;
  }

  /** An event of no rank knows no job's settings, so it takes the strictest. */
  private static ObjectCodec codecOf(@Nullable Scope scope) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return scope != null ? scope.codec() : new ObjectCodec(List.of(), List.of(), true, loader, 1);
  }

  private synchronized void decode(@Nullable Scope scope) {
    if (decoded) {
      return;
    }
    Failure failure = wire == null ? null : wire.failure();
    if (failure != null) {
      exception = failure.toException(codecOf(scope));
    } else if (scope != null && wire != null) {
      value = wire.decode(scope);
    } else if (scope != null && decoder != null) {
      value = decoder.apply(scope);
    }
    decoded = true;
  }
}
