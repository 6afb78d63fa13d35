package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import java.io.Externalizable;
import java.io.IOException;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/**
 * The private methods and constructors of serial forms, from the factory that the JDK exports for
 * serialization libraries. It is called by name because the compiler warns of any other use.
 */
final class SerialMethods {
  /** The factory generates a class at every request, and each pooled Kryo would make its own. */
  private static final ClassValue<Optional<Constructor<?>>> CONSTRUCTORS =
      new ClassValue<>() {
        @Override
        protected Optional<Constructor<?>> computeValue(Class<?> type) {
          String use =
              Externalizable.class.isAssignableFrom(type) ? "Externalization" : "Serialization";
          return Optional.ofNullable(
              (Constructor<?>) ask("newConstructorFor" + use, new Class<?>[] {Class.class}, type));
        }
      };

  private SerialMethods() {}

  /** Returns a class's {@code writeObject}, {@code readResolve} or the like, if it counts. */
  static @Nullable MethodHandle find(String name, Class<?> type) {
    // These lists replace themselves only to stay readable by Java 1.3, which would break a cycle.
    boolean legacy =
        type.getName().startsWith("java.util.Collections$")
            && type.getName().endsWith("List")
            && !type.getName().contains("Empty")
            && !name.endsWith("Object");
    return legacy || !Serializable.class.isAssignableFrom(type)
        ? null
        : (MethodHandle) ask(name + "ForSerialization", new Class<?>[] {Class.class}, type);
  }

  /** Returns whether a class or a superclass says, by a method or a list, what its fields are. */
  static boolean hasOwnForm(Class<?> type) {
    boolean found = false;
    for (Class<?> level = type;
        level != null && Serializable.class.isAssignableFrom(level);
        level = level.getSuperclass()) {
      found |= hasMethods(level) || listsFields(level);
    }
    return found && !type.isRecord();
  }

  static boolean hasMethods(Class<?> level) {
    return find("writeObject", level) != null || find("readObject", level) != null;
  }

  static @Nullable Constructor<?> ownConstructorOf(Class<?> type) {
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (constructor.getParameterCount() == 0 && constructor.trySetAccessible()) {
        return constructor;
      }
    }
    return null;
  }

  /** Makes serializable objects as Java does, or with no constructor where Java would fail. */
  static ObjectInstantiator<?> instantiatorOf(Class<?> type) {
    Constructor<?> constructor = constructorOf(type);
    return constructor != null
        ? () -> construct(constructor)
        : new StdInstantiatorStrategy().newInstantiatorOf(type);
  }

  /** Returns what Java serialization would make an instance with, if anything. */
  static @Nullable Constructor<?> constructorOf(Class<?> type) {
    return CONSTRUCTORS.get(type).orElse(null);
  }

  /** Returns a constructor of the type that runs only the given one, of a superclass. */
  static Constructor<?> constructorOf(Class<?> type, Constructor<?> inherited) {
    Class<?>[] types = {Class.class, Constructor.class};
    return (Constructor<?>) ask("newConstructorForSerialization", types, type, inherited);
  }

  static IOException noObjectHere(boolean atEnd) {
    return (IOException)
        ask("newOptionalDataExceptionForSerialization", new Class<?>[] {boolean.class}, atEnd);
  }

  static Object construct(Constructor<?> constructor, Object... arguments) {
    try {
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      throw new KryoException(e);
    }
  }

  static Object call(MethodHandle method, Object target) {
    try {
      return method.invoke(target);
    } catch (Throwable e) {
      throw new KryoException(e);
    }
  }

  static void call(MethodHandle method, Object target, Object stream) throws IOException {
    try {
      method.invoke(target, stream);
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Throwable e) {
      throw new KryoException(e);
    }
  }

  private static boolean listsFields(Class<?> level) {
    int required = Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL;
    for (Field field : level.getDeclaredFields()) {
      if (field.getName().equals("serialPersistentFields")) {
        return (field.getModifiers() & required) == required;
      }
    }
    return false;
  }

  private static Object ask(String question, Class<?>[] types, Object... arguments) {
    try {
      Class<?> type = Class.forName("sun.reflect.ReflectionFactory");
      Object factory = type.getMethod("getReflectionFactory").invoke(null);
      return type.getMethod(question, types).invoke(factory, arguments);
    } catch (ReflectiveOperationException e) {
      throw new KryoException(e);
    }
  }
}
