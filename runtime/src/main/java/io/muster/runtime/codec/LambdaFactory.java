package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes the lambdas of one form. It asks the {@code $deserializeLambda$} method of their home, so
 * only a lambda that the class declares comes out.
 *
 * <p>That method tells references to one method apart by their functional interface alone. For
 * {@code Star::mass} and {@code Planet::mass}, both inherited from {@code Body}, it always makes
 * the first. When it makes such a wrong reference, called a <i>twin</i>, {@link TwinReference}
 * links the right one.
 */
final class LambdaFactory {
  private final Class<?> home;
  private final LambdaForm form;

  /** Null if the home is closed to reflection, or has no serializable lambda. */
  private final @Nullable Method deserialize;

  private boolean declared = true;
  private boolean checked;
  private @Nullable MethodHandle twin;

  LambdaFactory(Class<?> home, LambdaForm form) {
    this.home = home;
    this.form = form;
    Method found = null;
    try {
      found = home.getDeclaredMethod("$deserializeLambda$", SerializedLambda.class);
    } catch (NoSuchMethodException e) {
      declared = false;
    }
    deserialize = found != null && found.trySetAccessible() ? found : null;
  }

  /** Returns null if the home declares no such lambda, or the captures have other types. */
  @Nullable Object create(Object[] captures) {
    if (declared && twin == null) {
      try {
        Object lambda = ask(form.with(home, captures));
        checked = checked || hasTheForm(lambda);
        if (checked) {
          return lambda;
        }
      } catch (ReflectiveOperationException | KryoException e) {
        Throwable cause = e;
        while (cause.getCause() != null && !(cause instanceof Error)) {
          cause = cause.getCause();
        }
        // A twin that is bound to a receiver casts it to the other twin's type.
        if (cause instanceof IllegalArgumentException) {
          declared = false;
          return null;
        } else if (!(cause instanceof ClassCastException)) {
          throw new KryoException(e);
        }
      }
      twin = TwinReference.link(home, form, captures.length);
    }
    try {
      return twin == null ? null : twin.invokeWithArguments(captures);
    } catch (ClassCastException otherCaptures) {
      return null;
    } catch (Throwable e) {
      throw new KryoException(e);
    }
  }

  private Object ask(SerializedLambda wanted) throws ReflectiveOperationException {
    return deserialize != null
        ? deserialize.invoke(null, wanted)
        : SerialMethods.call(
            Objects.requireNonNull(SerialMethods.find("readResolve", SerializedLambda.class)),
            wanted);
  }

  private boolean hasTheForm(Object lambda) {
    SerializedLambda serialized = JdkClasses.contains(home) ? null : LambdaForm.serialize(lambda);
    if (serialized == null) {
      return true;
    }
    LambdaForm made = LambdaForm.of(serialized, lambda.getClass());
    return made.instantiatedType().equals(form.instantiatedType())
        && (form.markers() == null || form.markers().equals(made.markers()));
  }
}
