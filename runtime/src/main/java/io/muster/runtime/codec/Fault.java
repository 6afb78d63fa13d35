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
 */
public record Fault(
    String className,
    @Nullable String message,
    List<Frame> frames,
    @Nullable Fault cause,
    List<Fault> suppressed) {
  private static final int MAX_THROWABLES = 64;
  private static final int MAX_LEVELS = 32;
  private static final int MAX_FRAMES = 1024;

  /** One line of a stack trace. */
  public record Frame(String className, String method, @Nullable String file, int line) {}

  /** Describes an exception, whatever its methods throw. */
  public static Fault of(Throwable thrown) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    seen.add(thrown);
    return describe(thrown, seen, 1);
  }

  /**
   * Rebuilds the exception: as its own class where a constructor that takes only a message and a
   * cause gives the same message and cause, and otherwise as a stand-in that prints the same.
   */
  public Throwable toThrowable(ClassLoader loader) {
    Throwable rebuiltCause = cause == null ? null : cause.toThrowable(loader);
    Throwable thrown = original(loader, rebuiltCause);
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
    for (Fault other : suppressed) {
      thrown.addSuppressed(other.toThrowable(loader));
    }
    return thrown;
  }

  /** Reads like the first line of the exception's stack trace. */
  @Override
  public String toString() {
    return message == null ? className : className + ": " + message;
  }

  private static Fault describe(Throwable thrown, Set<Throwable> seen, int level) {
    Throwable cause = ask(thrown::getCause);
    Fault causeFault =
        cause != null && admit(cause, seen, level) ? describe(cause, seen, level + 1) : null;
    List<Fault> suppressed = new ArrayList<>();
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
    return new Fault(name, ask(thrown::getMessage), frames, causeFault, suppressed);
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

  private @Nullable Throwable original(ClassLoader loader, @Nullable Throwable rebuiltCause) {
    try {
      Class<? extends Throwable> type =
          Class.forName(className, false, loader).asSubclass(Throwable.class);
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
