package io.muster.bootstrap.launched;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Optional;

/** Finds and calls a class's {@code main} as the {@code java} command of this JDK would. */
public final class MainMethod {
  /** From this release on, {@code main} need not be public or static, or take arguments. */
  private static final int RELAXED_SINCE = 25;

  private MainMethod() {}

  /** There is nothing to call. */
  static final class MissingException extends Exception {
    MissingException(String message, Throwable cause) {
      super(message, cause);
    }
  }

  public static Optional<Method> of(Class<?> type) {
    boolean relaxed = Runtime.version().feature() >= RELAXED_SINCE;
    for (Class<?>[] parameters : List.of(new Class<?>[] {String[].class}, new Class<?>[0])) {
      for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
        try {
          Method main = owner.getDeclaredMethod("main", parameters);
          int modifiers = main.getModifiers();
          boolean classic =
              Modifier.isPublic(modifiers) && Modifier.isStatic(modifiers) && parameters.length > 0;
          if (classic || (relaxed && !Modifier.isPrivate(modifiers))) {
            return Optional.of(main);
          }
        } catch (NoSuchMethodException expected) {
          // It may be inherited.
        }
      }
    }
    return Optional.empty();
  }

  static void call(String className, List<String> arguments)
      throws MissingException, InvocationTargetException {
    try {
      Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
      Method main = of(type).orElseThrow(NoSuchMethodException::new);
      main.setAccessible(true);
      Object target = null;
      if (!Modifier.isStatic(main.getModifiers())) {
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        target = constructor.newInstance();
      }
      Object array = arguments.toArray(new String[0]);
      main.invoke(target, main.getParameterCount() == 0 ? new Object[0] : new Object[] {array});
    } catch (ClassNotFoundException e) {
      throw new MissingException(
          "the class %s is not on the class path; give its full name, and its folder or jar with -cp"
              .formatted(className),
          e);
    } catch (InvocationTargetException e) {
      throw e;
    } catch (ReflectiveOperationException e) {
      throw new MissingException(className + " has no public static void main(String[])", e);
    } catch (LinkageError e) {
      if (e instanceof ExceptionInInitializerError) {
        throw new InvocationTargetException(e);
      }
      throw new MissingException("the class " + className + " cannot be loaded: " + e, e);
    } catch (Error e) {
      // A static initializer's own error is not wrapped.
      throw new InvocationTargetException(e);
    }
  }
}
