package io.muster.runtime.codec;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An exception as plain data, so that any exception can travel. It keeps at most 64 exceptions,
 * causes before suppressed ones, 32 levels deep, with 1,024 frames each.
 *
 * @param encoded the exception as an object, with its fields and everything below it; the other
 *     components serve where it is absent or cannot be decoded
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes are never changed or compared.
public record ExceptionData(
    String className,
    @Nullable String message,
    List<Frame> frames,
    @Nullable ExceptionData cause,
    List<ExceptionData> suppressed,
    byte @Nullable [] encoded) {
  private static final int MAX_THROWABLES = 64;
  private static final int MAX_LEVELS = 32;
  private static final int MAX_FRAMES = 1024;
  private static final int MAX_ENCODED_BYTES = 1 << 20;
  private static final int MAX_MESSAGE_CHARS = 1 << 20;
  private static final int FRAME_BYTES = 128;

  /** Leaves room for the note on a clipped message, so that it is not clipped again. */
  private static final int CLIP_SLACK_CHARS = 1024;

  /** One line of a stack trace. */
  public record Frame(String className, String method, @Nullable String file, int line) {}

  /** Describes an exception without its fields, whatever its methods throw. */
  public static ExceptionData of(Throwable thrown) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    seen.add(thrown);
    return describe(thrown, seen, 1);
  }

  /** Describes an exception with its fields. It runs serializers, and throws nothing. */
  public static ExceptionData of(Throwable thrown, ObjectCodec codec) {
    return of(thrown).withFields(thrown, codec, 1);
  }

  /**
   * Rebuilds the exception: as a copy if one can be decoded; else as its own class where a
   * constructor that takes only a message and a cause gives the same message and cause; else as a
   * stand-in that prints the same.
   */
  public Throwable toThrowable(ObjectCodec codec) {
    byte[] bytes = encoded;
    Throwable copy =
        bytes == null
            ? null
            : ask(
                () -> {
                  Throwable decoded = (Throwable) codec.decode(bytes, Handles.NONE);
                  return decoded != null && Objects.equals(decoded.getMessage(), message)
                      ? decoded
                      : null;
                });
    if (copy != null) {
      return copy;
    }
    Throwable rebuiltCause = cause == null ? null : cause.toThrowable(codec);
    Throwable thrown = original(codec, rebuiltCause);
    if (thrown == null) {
      thrown = new StandIn(className, message, rebuiltCause);
    }
    StackTraceElement[] stack = new StackTraceElement[frames.size()];
    for (int i = 0; i < stack.length; i++) {
      Frame frame = frames.get(i);
      stack[i] =
          new StackTraceElement(frame.className(), frame.method(), frame.file(), frame.line());
    }
    thrown.setStackTrace(stack);
    for (ExceptionData other : suppressed) {
      thrown.addSuppressed(other.toThrowable(codec));
    }
    return thrown;
  }

  /** Shortens a message that is too long to be copied safely, and says by how much. */
  public static String clip(String message) {
    int excess = message.length() - MAX_MESSAGE_CHARS;
    return excess <= CLIP_SLACK_CHARS
        ? message
        : message.substring(0, MAX_MESSAGE_CHARS) + "... (" + excess + " more characters)";
  }

  /** Returns about how much memory it takes to keep. */
  public long footprint() {
    long bytes = (long) frames.size() * FRAME_BYTES;
    bytes += (message == null ? 0 : message.length()) + (encoded == null ? 0 : encoded.length);
    for (ExceptionData other : suppressed) {
      bytes += other.footprint();
    }
    return bytes + (cause == null ? 0 : cause.footprint());
  }

  /** Reads like the first line of the exception's stack trace. */
  @Override
  public String toString() {
    return message == null ? className : className + ": " + message;
  }

  private static ExceptionData describe(Throwable thrown, Set<Throwable> seen, int level) {
    Throwable cause = ask(thrown::getCause);
    ExceptionData causeData =
        cause != null && admit(cause, seen, level) ? describe(cause, seen, level + 1) : null;
    List<ExceptionData> suppressed = new ArrayList<>();
    for (Throwable other : thrown.getSuppressed()) {
      if (admit(other, seen, level)) {
        suppressed.add(describe(other, seen, level + 1));
      }
    }
    List<Frame> frames = new ArrayList<>();
    StackTraceElement[] stack = ask(thrown::getStackTrace);
    for (int i = 0; stack != null && i < Math.min(stack.length, MAX_FRAMES); i++) {
      StackTraceElement at = stack[i];
      if (at != null) {
        frames.add(
            new Frame(at.getClassName(), at.getMethodName(), at.getFileName(), at.getLineNumber()));
      }
    }
    String name =
        thrown instanceof StandIn standIn ? standIn.className : thrown.getClass().getName();
    String message = ask(thrown::getMessage);
    return new ExceptionData(
        name, message == null ? null : clip(message), frames, causeData, suppressed, null);
  }

  /**
   * Encodes this exception with its fields. If that fails, it tries the cause instead, and so on
   * down.
   */
  private ExceptionData withFields(Throwable thrown, ObjectCodec codec, int level) {
    byte[] bytes =
        fits(thrown, new ArrayList<>(), level)
            ? ask(() -> codec.encode(thrown, Handles.NONE, true))
            : null;
    if (bytes != null && bytes.length <= MAX_ENCODED_BYTES) {
      return new ExceptionData(className, message, frames, cause, suppressed, bytes);
    }
    Throwable inner = ask(thrown::getCause);
    ExceptionData below =
        cause == null || inner == null ? cause : cause.withFields(inner, codec, level + 1);
    return new ExceptionData(className, message, frames, below, suppressed, null);
  }

  /** Returns false if the limits would cut anything off, as they do a cycle of causes. */
  private static boolean fits(Throwable thrown, List<Throwable> seen, int level) {
    StackTraceElement[] stack = ask(thrown::getStackTrace);
    Throwable cause = ask(thrown::getCause);
    seen.add(thrown);
    boolean fits =
        level <= MAX_LEVELS
            && seen.size() <= MAX_THROWABLES
            && (stack == null || stack.length <= MAX_FRAMES)
            && (cause == null || fits(cause, seen, level + 1));
    for (Throwable other : thrown.getSuppressed()) {
      fits = fits && fits(other, seen, level + 1);
    }
    return fits;
  }

  private static boolean admit(Throwable thrown, Set<Throwable> seen, int level) {
    return level < MAX_LEVELS && seen.size() < MAX_THROWABLES && seen.add(thrown);
  }

  /** Calls a method that a user's exception may override. */
  private static <T> @Nullable T ask(Supplier<@Nullable T> question) {
    try {
      return question.get();
    } catch (Throwable unanswered) {
      return null;
    }
  }

  private @Nullable Throwable original(ObjectCodec codec, @Nullable Throwable rebuiltCause) {
    try {
      Class<? extends Throwable> type =
          Class.forName(className, false, codec.classLoader()).asSubclass(Throwable.class);
      if (codec.acrossBuilds && NumberedClasses.contains(type)) {
        // The thrower's build may have given this name to another class.
        return null;
      }
      Constructor<?>[] constructors = type.getDeclaredConstructors();
      Arrays.sort(constructors, Comparator.comparingInt(Constructor::getParameterCount));
      for (Constructor<?> constructor : constructors) {
        Throwable thrown = construct(constructor, rebuiltCause);
        if (thrown != null) {
          return thrown;
        }
      }
      return null;
    } catch (ClassNotFoundException | RuntimeException | LinkageError unavailable) {
      return null;
    }
  }

  @SuppressWarnings("ReferenceEquality") // The cause must be the very one rebuilt.
  private @Nullable Throwable construct(
      Constructor<?> constructor, @Nullable Throwable rebuiltCause) {
    Class<?>[] types = constructor.getParameterTypes();
    Object[] arguments = new Object[types.length];
    boolean messageTaken = false;
    for (int i = 0; i < types.length; i++) {
      if (Throwable.class.isAssignableFrom(types[i])) {
        arguments[i] = rebuiltCause;
      } else if (types[i].isAssignableFrom(String.class) && !messageTaken) {
        arguments[i] = message;
        messageTaken = true;
      } else {
        return null;
      }
    }
    try {
      constructor.setAccessible(true);
      Throwable thrown = (Throwable) constructor.newInstance(arguments);
      if (rebuiltCause != null && thrown.getCause() == null) {
        thrown.initCause(rebuiltCause);
      }
      return thrown.getCause() == rebuiltCause && Objects.equals(thrown.getMessage(), message)
          ? thrown
          : null;
    } catch (Throwable unsuitable) {
      return null;
    }
  }

  /** Takes the place of an exception whose class is missing here or cannot be rebuilt. */
  @SuppressWarnings("OverrideThrowableToString") // The message must stay the original's.
  private static final class StandIn extends RuntimeException {
    private final String className;

    StandIn(String className, @Nullable String message, @Nullable Throwable cause) {
      super(message, cause);
      this.className = className;
    }

    @Override
    public String toString() {
      return getMessage() == null ? className : className + ": " + getMessage();
    }
  }
}
