package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.serializers.FieldSerializer;
import java.io.Externalizable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Set;
import java.util.TreeSet;

/**
 * Says how the instances of a class are written, so that no serializer reads another's bytes. The
 * text names a serializer that the user chose. Otherwise it lists those traits of the class that
 * decide among Muster's own, and so does not depend on what these are called.
 */
final class BodyForm {
  private static final String CHOSEN = "by ";

  /** How deep serializers that wrap others are followed. */
  private static final int MAX_WRAPPERS = 4;

  private BodyForm() {}

  /** Returns a text with no slash in it, which is empty for most classes. */
  static String of(ValueKryo kryo, Class<?> type, boolean identifyCode) {
    Serializer<?> serializer = kryo.getSerializer(type);
    if (isChosen(kryo, type, serializer)) {
      return CHOSEN + describe(serializer, identifyCode, MAX_WRAPPERS);
    }
    return type.isArray() || type.isEnum() || JdkClasses.contains(type) ? "" : traitsOf(type);
  }

  /** Throws unless this build would read the class as it was written. */
  static void check(ValueKryo kryo, Class<?> type, String written) {
    String own = of(kryo, type, false);
    if (written.equals(own) || written.equals(of(kryo, type, true))) {
      return;
    } else if (written.startsWith(CHOSEN) || own.startsWith(CHOSEN)) {
      throw new IllegalArgumentException(
          "%s was written %.300s, and would be read %s here. Register the same serializer for it."
              .formatted(type.getName(), authorOf(written), authorOf(of(kryo, type, true))));
    }
    throw new IllegalArgumentException(
        type.getName()
            + " was another kind of class, or had other serialization methods, where the value was"
            + " written. Use the same build.");
  }

  private static boolean isChosen(ValueKryo kryo, Class<?> type, Serializer<?> serializer) {
    if (!SerializerChoice.isBuiltIn(serializer)) {
      return true;
    }
    // A user may pick one of Kryo's for a class that Muster would write in another way.
    return !serializer.getClass().getPackageName().equals(BodyForm.class.getPackageName())
        && new SerializerChoice(kryo).isSupported(type);
  }

  private static String authorOf(String form) {
    return form.startsWith(CHOSEN) ? form : CHOSEN + "Muster's own serializer";
  }

  private static String describe(Serializer<?> serializer, boolean identifyCode, int wrappers) {
    Class<?> type = serializer.getClass();
    String name =
        identifyCode && NumberedClasses.contains(type)
            ? NumberedClasses.withoutNumbers(type.getName()) + CodeFingerprint.of(type)
            : type.getName().replace('/', '.');
    Set<String> parts = new TreeSet<>();
    if (type == FieldSerializer.class) {
      // Unlike its subclasses, it writes nothing that tells which fields follow.
      CodeHash fields = new CodeHash();
      for (FieldSerializer.CachedField cached : ((FieldSerializer<?>) serializer).getFields()) {
        fields.add(cached.getName());
        fields.add(FieldLayout.typeOf(cached.getField()));
      }
      parts.add(fields.finish());
    }
    for (Class<?> level = type;
        wrappers > 0 && level != Serializer.class;
        level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        if ((field.getModifiers() & (Modifier.FINAL | Modifier.STATIC)) == Modifier.FINAL
            && Serializer.class.isAssignableFrom(field.getType())
            && field.trySetAccessible()
            && SerialFields.get(field, serializer) instanceof Serializer<?> wrapped) {
          parts.add(describe(wrapped, identifyCode, wrappers - 1));
        }
      }
    }
    return parts.isEmpty() ? name : name + parts;
  }

  private static String traitsOf(Class<?> type) {
    StringBuilder traits = new StringBuilder();
    traits.append(SerialMethods.find("writeReplace", type) != null ? "w" : "");
    if (type.isRecord()) {
      return traits.append('r').toString();
    }
    traits.append(Externalizable.class.isAssignableFrom(type) ? "e" : "");
    traits.append(SerialMethods.find("readResolve", type) != null ? "v" : "");
    Class<?> level = type;
    for (int up = 0; level != null && !JdkClasses.contains(level); up++) {
      if (SerialMethods.find("writeObject", level) != null
          || SerialMethods.find("readObject", level) != null) {
        traits.append('m').append(up);
      }
      level = level.getSuperclass();
    }
    if (level != null && level != Object.class) {
      traits.append(' ').append(level.getName());
    }
    return traits.toString();
  }
}
