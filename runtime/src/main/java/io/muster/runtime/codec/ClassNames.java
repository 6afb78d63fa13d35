package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.DefaultClassResolver;
import com.esotericsoftware.kryo.util.IdentityObjectIntMap;
import com.esotericsoftware.kryo.util.IntMap;
import java.lang.invoke.SerializedLambda;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes and finds classes by name. Only Kryo's primitives, strings, handles and lambdas have an
 * id, so that no bytes depend on what was registered, or in which order.
 *
 * <p>A value may reach another build, so the first use of a class in it writes a <i>label</i>:
 * {@code name/code/form/layout}, without the slashes of any empty parts at its end. The code is a
 * {@link CodeId}, the form a {@link BodyForm}, and the layout describes the fields or constants
 * that the bytes follow. In version 1 a label is {@code name/layout}.
 */
@SuppressWarnings("rawtypes") // Kryo's own signatures are raw.
final class ClassNames extends DefaultClassResolver {
  /** An instance that has met more classes and lambdas is dropped after its value. */
  private static final int MAX_REMEMBERED = 4096;

  private final ObjectCodec codec;
  private final Map<String, Class<?>> byReference = new HashMap<>();
  private final Map<String, Class<?>> byLabel = new HashMap<>();
  private final Map<String, Class<?>> byVersion1Label = new HashMap<>();
  private final Map<Class<?>, String> labels = new HashMap<>();
  private final Map<Class<?>, String> labelsWithCode = new HashMap<>();
  private final Map<Class<?>, String> referencesWithCode = new HashMap<>();
  int lambdas;

  /** Whether the value being written may reach another build, and so needs each {@link CodeId}. */
  boolean identifiesCode;

  /** Whether a class with an id has a serializer of the user's; null until the set-ups have run. */
  private @Nullable Boolean hasReplacedSerializers;

  ClassNames(ObjectCodec codec) {
    this.codec = codec;
    classToNameId = new IdentityObjectIntMap<>(8);
    nameIdToClass = new IntMap<>(8);
    for (Class<?> primitive :
        List.of(
            boolean.class,
            byte.class,
            char.class,
            short.class,
            int.class,
            long.class,
            float.class,
            double.class,
            void.class)) {
      byReference.put(primitive.getName(), primitive);
    }
  }

  boolean isFull() {
    int read = byReference.size() + byLabel.size() + byVersion1Label.size();
    return classToRegistration.size + referencesWithCode.size() + read + lambdas > MAX_REMEMBERED;
  }

  /** Returns the version of the format that is being read. */
  private int format() {
    ValueInput input = ((ValueKryo) kryo).input;
    return input == null ? ObjectCodec.FORMAT : input.format;
  }

  /**
   * Returns what {@link #getTypeByName} finds a class by: its name, and its code if it needs one.
   */
  String referenceTo(Class<?> type) {
    codec.remember(type);
    if (!identifiesCode || !NumberedClasses.contains(NumberedClasses.elementOf(type))) {
      return type.getName();
    }
    return referencesWithCode.computeIfAbsent(
        type,
        key -> key.getName() + "/" + CodeId.ofClass(codec, NumberedClasses.elementOf(key)).text());
  }

  @Override
  protected Class<?> getTypeByName(String reference) {
    Class<?> type = byReference.get(reference);
    if (type == null) {
      String[] parts = reference.split("/", 2);
      type = parts.length == 1 ? codec.load(reference) : find(parts[0], CodeId.parse(parts[1]));
      byReference.put(reference, type);
    }
    return type;
  }

  @Override
  public void reset() {
    super.reset();
    identifiesCode = false;
  }

  @Override
  public @Nullable Registration writeClass(Output out, @Nullable Class type) {
    Registration known = type == null ? null : kryo.getRegistration(type);
    if (known == null) {
      out.writeByte(Kryo.NULL);
    } else if (hasId(known) && !isReplaced(known)) {
      out.writeVarInt(known.getId() + 2, true);
    } else {
      writeName(out, known.getType(), known);
    }
    return known;
  }

  @Override
  protected void writeName(Output out, Class type, Registration known) {
    int id = classToNameId.get(type, nextNameId);
    out.writeByte(NAME + 2);
    out.writeVarInt(id, true);
    if (id == nextNameId) {
      classToNameId.put(type, nextNameId++);
      codec.remember(type);
      out.writeString(
          (identifiesCode ? labelsWithCode : labels).computeIfAbsent(type, this::labelOf));
    }
  }

  @Override
  public @Nullable Registration readClass(Input in) {
    int id = in.readVarInt(true);
    if (id == Kryo.NULL) {
      return null;
    } else if (id == NAME + 2) {
      return readName(in);
    }
    Registration known = getRegistration(id - 2);
    if (known == null || !hasId(known)) {
      throw new IllegalArgumentException("no class has the number " + id);
    } else if (isReplaced(known) && format() > 1) {
      BodyForm.check((ValueKryo) kryo, known.getType(), "");
    }
    return known;
  }

  @Override
  protected Registration readName(Input in) {
    int id = in.readVarInt(true);
    Class<?> type = nameIdToClass.get(id);
    if (type == null) {
      String label = in.readString();
      Map<String, Class<?>> checked = format() == 1 ? byVersion1Label : byLabel;
      type = checked.get(label);
      if (type == null) {
        type = format() == 1 ? openVersion1(label) : open(label);
        checked.put(label, type);
      }
      nameIdToClass.put(id, type);
      if (type.isEnum() && kryo.getSerializer(type) instanceof EnumConstantSerializer constants) {
        constants.follow(label);
      }
    }
    return kryo.getRegistration(type);
  }

  private String labelOf(Class<?> type) {
    ValueKryo own = (ValueKryo) kryo;
    String reference = referenceTo(type);
    boolean withCode = reference.contains("/");
    String form = BodyForm.of(own, type, identifiesCode);
    String head = reference + (withCode ? "/" : "//") + form;
    if (!hasLayout(type)) {
      return form.isEmpty() ? reference : head;
    }
    return head
        + "/"
        + (type.isEnum()
            ? EnumConstantSerializer.layoutOf(type, identifiesCode)
            : FieldLayout.labelOf(type));
  }

  /** Returns the class that a label stands for, if this build can read what follows it. */
  private Class<?> open(String label) {
    String[] parts = label.split("/", 4);
    boolean withCode = parts.length > 1 && !parts[1].isEmpty();
    Class<?> type = getTypeByName(withCode ? parts[0] + "/" + parts[1] : parts[0]);
    BodyForm.check((ValueKryo) kryo, type, parts.length > 2 ? parts[2] : "");
    checkLayout(type, parts.length > 3 ? parts[3] : null);
    return type;
  }

  private Class<?> openVersion1(String label) {
    String[] parts = label.split("/", 2);
    Class<?> type = getTypeByName(parts[0]);
    checkLayout(type, parts.length > 1 ? parts[1] : null);
    return type;
  }

  private void checkLayout(Class<?> type, @Nullable String layout) {
    if (hasLayout(type) != (layout != null)) {
      throw new IllegalArgumentException(
          type.getName()
              + " had another serializer where the value was written. Register the same.");
    } else if (layout != null && type.isEnum()) {
      EnumConstantSerializer.check(type, layout, kryo.getSerializer(type));
    } else if (layout != null) {
      FieldLayout.check(type, layout);
    }
  }

  private boolean hasLayout(Class<?> type) {
    return SerializerChoice.isBuiltIn(kryo.getSerializer(type))
        && (type.isEnum() || !(type.isArray() || JdkClasses.contains(type)));
  }

  private Class<?> find(String name, CodeId code) {
    if (name.startsWith("[[")) {
      return find(name.substring(1), code).arrayType();
    }
    return name.startsWith("[L")
        ? code.findClass(codec, name.substring(2, name.length() - 1)).arrayType()
        : code.findClass(codec, name);
  }

  private static boolean hasId(Registration known) {
    Class<?> type = known.getType();
    return type.isPrimitive()
        || type == String.class
        || type == Handle.class
        || type == SerializedLambda.class;
  }

  /** A class with an id needs a label all the same if the user has given it a serializer. */
  private boolean isReplaced(Registration known) {
    if (hasReplacedSerializers == null) {
      hasReplacedSerializers = false;
      for (Registration each : idToRegistration.values()) {
        hasReplacedSerializers |= hasId(each) && !SerializerChoice.isBuiltIn(each.getSerializer());
      }
    }
    return hasReplacedSerializers && !SerializerChoice.isBuiltIn(known.getSerializer());
  }
}
