package io.muster.runtime.codec;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A serializable lambda or method reference: a description of where it was written, and its
 * captures. The class that holds it checks the description, so only a lambda it declares comes out.
 */
final class LambdaShape implements Shape {
  /** No class name, method name or descriptor contains a dot once slashes separate packages. */
  private static final String SEPARATOR = ".";

  private final String[] parts;
  private final int kind;
  private final Class<?> home;
  private final Hook hook;

  /** The sender's shape, for every lambda of this one's class. */
  LambdaShape(Object lambda, Catalog catalog) throws ReflectiveOperationException {
    hook = Hook.of(lambda.getClass(), "writeReplace");
    SerializedLambda form = (SerializedLambda) hook.call(lambda);
    kind = form.getImplMethodKind();
    parts =
        new String[] {
          form.getCapturingClass(),
          form.getFunctionalInterfaceClass(),
          form.getFunctionalInterfaceMethodName(),
          form.getFunctionalInterfaceMethodSignature(),
          Integer.toString(kind),
          form.getImplClass(),
          form.getImplMethodName(),
          form.getImplMethodSignature(),
          form.getInstantiatedMethodType()
        };
    home = Class.forName(parts[0].replace('/', '.'), false, lambda.getClass().getClassLoader());
    String unused = catalog.nameOf(home);
  }

  /** The receiver's shape. */
  LambdaShape(String description, Catalog catalog) throws ReflectiveOperationException {
    parts = description.split(Pattern.quote(SEPARATOR), -1);
    if (parts.length != 9) {
      throw new IllegalArgumentException("a lambda's description is damaged");
    }
    for (int i = 0; i < parts.length; i++) {
      // The generated code compares each part with a literal on every call.
      parts[i] = parts[i].intern();
    }
    kind = Integer.parseInt(parts[4]);
    home = catalog.load(parts[0].replace('/', '.'));
    Method revive = home.getDeclaredMethod("$deserializeLambda$", SerializedLambda.class);
    hook =
        revive.trySetAccessible()
            ? new Hook(revive, null)
            : Hook.of(SerializedLambda.class, "readResolve");
  }

  String description() {
    return String.join(SEPARATOR, parts);
  }

  @Override
  public void write(Encoder to, Object value) throws ReflectiveOperationException {
    SerializedLambda form = (SerializedLambda) hook.call(value);
    to.out.writeVarInt(form.getCapturedArgCount(), true);
    for (int i = 0; i < form.getCapturedArgCount(); i++) {
      to.write(form.getCapturedArg(i));
    }
  }

  @Override
  public Object read(Decoder from) throws ReflectiveOperationException {
    SerializedLambda form =
        new SerializedLambda(
            home,
            parts[1],
            parts[2],
            parts[3],
            kind,
            parts[5],
            parts[6],
            parts[7],
            parts[8],
            from.readAll());
    try {
      return hook.call(form);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof IllegalArgumentException) {
        throw new IllegalArgumentException(
            "%s has no lambda %.200s here. Give every JVM the same build."
                .formatted(home.getName(), parts[6]),
            e);
      }
      throw e;
    }
  }

  /** A private method that takes a lambda apart or puts it together. */
  private record Hook(Method method, @Nullable MethodHandle opened) {
    static Hook of(Class<?> type, String name) throws ReflectiveOperationException {
      Method method = type.getDeclaredMethod(name);
      if (method.trySetAccessible()) {
        return new Hook(method, null);
      }
      // The JDK's own lambdas, such as comparators, open only through its door for serializers.
      Class<?> door = Class.forName("sun.reflect.ReflectionFactory");
      Object factory = door.getMethod("getReflectionFactory").invoke(null);
      Method open = door.getMethod(name + "ForSerialization", Class.class);
      return new Hook(method, (MethodHandle) open.invoke(factory, type));
    }

    Object call(Object subject) throws ReflectiveOperationException {
      if (opened == null) {
        return method.getParameterCount() == 0
            ? method.invoke(subject)
            : method.invoke(null, subject);
      }
      try {
        return opened.invoke(subject);
      } catch (Throwable e) {
        throw new InvocationTargetException(e);
      }
    }
  }
}
