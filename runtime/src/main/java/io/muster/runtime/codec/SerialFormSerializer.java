package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.muster.runtime.codec.SerialForm.Level;
import java.io.Externalizable;
import java.io.IOException;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/**
 * An object by its serial form: for each of its classes, from the top, that class's {@code
 * writeObject} or else its fields.
 *
 * <p>Kryo's {@code JavaSerializer} would start a graph of its own, in which nothing is shared with
 * the rest of the value and every element must be {@code Serializable}. Here the methods are given
 * streams that hand each nested object back to Kryo.
 */
final class SerialFormSerializer extends Serializer<Object> {
  /** Finding these initializes the class, so it waits until the filter has admitted the class. */
  private record Prepared(
      SerialForm form,
      SerialForm version1Form,
      @Nullable HashTableForm table,
      ObjectInstantiator<?> instantiator,
      boolean ownConstructorInVersion1) {}

  private static final int[] NO_SLOTS = {};
  private static final List<String> GAINED_METHODS =
      List.of("java.util.Collections$SynchronizedList", "java.util.concurrent.CopyOnWriteArraySet");

  private final Class<?> type;
  private final boolean filtered;
  private final boolean external;
  private final boolean ofTheJdk;
  private final boolean ordinaryInVersion1;
  private final @Nullable MethodHandle readResolve;
  private @Nullable Prepared prepared;
  private @Nullable Serializer<?> ordinary;

  /** Version 1 took a class with nothing but {@code serialPersistentFields} for an ordinary one. */
  SerialFormSerializer(Class<?> type, boolean ordinaryInVersion1) {
    this.type = type;
    this.ordinaryInVersion1 = ordinaryInVersion1;
    filtered = Serializable.class.isAssignableFrom(type) && !JdkClasses.isCommon(type);
    external = Externalizable.class.isAssignableFrom(type);
    ofTheJdk = JdkClasses.contains(type);
    readResolve = SerialMethods.find("readResolve", type);
  }

  @Override
  public void write(Kryo base, Output out, Object value) {
    ValueKryo kryo = (ValueKryo) base;
    Prepared own = prepare(kryo);
    if (external) {
      writeByMethod(kryo, out, value, null);
      return;
    }
    kryo.views.checkRange(value);
    SerialForm form = own.form();
    if (own.table() != null) {
      own.table().write(kryo, out, value);
    } else if (value instanceof LinkedHashMap<?, ?> map) {
      out.writeVarInt(map.keySet().size(), true);
    }
    kryo.writePart(out, form.description);
    if (!ofTheJdk) {
      form.added.writeNames(kryo, out);
      form.loose.writeNames(kryo, out);
      form.loose.writeValues(
          kryo, out, i -> SerialFields.substitute(kryo, value, form.looseFields.get(i).get(value)));
    }
    for (Level level : form.levels) {
      if (level.writer() != null) {
        writeByMethod(kryo, out, value, level);
        continue;
      } else if (level.fields().count() > 0) {
        out.writeByte(SerialOutput.FIELDS);
        level.fields().write(kryo, out, value, level.fields().get(value));
      }
      out.writeByte(SerialOutput.END);
    }
  }

  /**
   * Reads an object. It is on the stack once for each level of nesting, so it keeps its frame
   * small.
   */
  @Override
  public Object read(Kryo base, Input in, Class<?> unused) {
    ValueKryo kryo = (ValueKryo) base;
    if (ordinaryInVersion1 && kryo.readsVersion1()) {
      return readOrdinary(kryo, in);
    }
    HashTableForm table = prepare(kryo).table();
    int id = kryo.idBeingRead();
    int size = table == null ? readSize(kryo, in) : 0;
    Object value;
    try {
      if (external) {
        value = readExternal(kryo, in);
      } else {
        value = table == null ? null : table.read(kryo, in);
        List<Level> levels = readLevels(kryo, in);
        value = begin(kryo, in, value);
        for (int i = 0; i < levels.size(); i++) {
          Level level = levels.get(i);
          if (kryo.readsVersion1() && readWithoutMethods(kryo, in, value, level)) {
            continue;
          }
          SerialInput stream = open(kryo, in, value, level);
          if (stream == null) {
            level.fields().set(value, level.fields().read(kryo, in, value, level.slots()));
          } else if (level.reader() == null) {
            stream.defaultReadObject();
          } else {
            SerialMethods.call(level.reader(), value, stream);
          }
          close(kryo, in, value, level, stream);
        }
      }
    } catch (IOException | ClassNotFoundException e) {
      throw new KryoException(e);
    }
    KeyCheck.ofSize(kryo, value, size);
    KeyCheck.ofOrder(kryo, value);
    return resolve(kryo, id, value);
  }

  /** A linked map's subclass reads its own entries, and would merge equal keys unnoticed. */
  private int readSize(ValueKryo kryo, Input in) {
    return !external && LinkedHashMap.class.isAssignableFrom(type) && !kryo.readsVersion1()
        ? in.readVarInt(true)
        : 0;
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // Each serializer takes any object of the type.
  private Object readOrdinary(ValueKryo kryo, Input in) {
    ordinary = ordinary != null ? ordinary : kryo.ordinarySerializer(type);
    return ordinary.read(kryo, in, (Class) type);
  }

  private Object readExternal(ValueKryo kryo, Input in) throws IOException, ClassNotFoundException {
    Object value = Objects.requireNonNull(prepared).instantiator().newInstance();
    kryo.reference(value);
    SerialInput stream = new SerialInput(kryo, in, value, null, NO_SLOTS, filtered);
    ((Externalizable) value).readExternal(stream);
    stream.skipToEnd();
    return value;
  }

  private List<Level> readLevels(ValueKryo kryo, Input in) {
    Prepared own = Objects.requireNonNull(prepared);
    return kryo.readsVersion1()
        ? own.version1Form().levels
        : own.form().levelsFor((String) Objects.requireNonNull(kryo.readPart(in)));
  }

  private Object resolve(ValueKryo kryo, int id, Object value) {
    if (readResolve == null) {
      return value;
    }
    Object resolved = SerialMethods.call(readResolve, value);
    kryo.references.replace(id, resolved);
    return resolved;
  }

  /** Calls a level's {@code writeObject}, or without a level {@code writeExternal}. */
  private void writeByMethod(ValueKryo kryo, Output out, Object value, @Nullable Level level) {
    SerialOutput stream = null;
    try {
      stream = new SerialOutput(kryo, out, value, level == null ? null : level.fields());
      if (level == null) {
        ((Externalizable) value).writeExternal(stream);
      } else {
        SerialMethods.call(Objects.requireNonNull(level.writer()), value, stream);
      }
      stream.end();
    } catch (IOException | RuntimeException e) {
      if (e instanceof RuntimeException ofPart && stream != null && stream.inPart) {
        throw ofPart;
      }
      throw kryo.refusalOfForm(type, e);
    }
    if (level != null && !stream.wroteFields && !level.fields().addedFields.isEmpty()) {
      throw kryo.refusal(Refusals.addedButNotWritten(level.fields().owner));
    }
  }

  /** Makes the object unless it is a table, and sets the added fields that no level holds. */
  private Object begin(ValueKryo kryo, Input in, @Nullable Object table) {
    Prepared own = Objects.requireNonNull(prepared);
    SerialForm form = kryo.readsVersion1() ? own.version1Form() : own.form();
    boolean missing = !ofTheJdk && form.added.isAnyMissing(form.added.readNames(kryo, in));
    Object value;
    if (table == null && kryo.readsVersion1() && own.ownConstructorInVersion1()) {
      value = kryo.newInstance(type);
    } else {
      Object defaults = missing ? AddedFields.withDefaults(type) : null;
      value =
          table != null ? table : defaults != null ? defaults : own.instantiator().newInstance();
      if (table != null && defaults != null) {
        for (Field field : form.added.fields) {
          RawField raw = new RawField(field);
          raw.set(table, raw.get(defaults));
        }
      }
    }
    kryo.reference(value);
    if (!ofTheJdk) {
      form.loose.readValues(
          kryo,
          in,
          form.loose.readNames(kryo, in),
          (i, part) -> form.looseFields.get(i).set(value, part));
    }
    return value;
  }

  /**
   * Version 1 has no tags for a class without serial methods. The classes in {@link
   * #GAINED_METHODS} have none on JDK 17 and have gained one since, so their first byte tells which
   * JDK wrote them.
   */
  private static boolean readWithoutMethods(ValueKryo kryo, Input in, Object value, Level level) {
    SerialFields fields = level.fields();
    if (!level.hasMethods() || !GAINED_METHODS.contains(fields.owner.getName())) {
      return false;
    }
    boolean tagged = in.readByte() == SerialOutput.FIELDS;
    in.setPosition(in.position() - 1);
    if (!tagged) {
      fields.set(value, fields.read(kryo, in, value, level.slots()));
    }
    return !tagged;
  }

  /** Returns the stream for a level, or null if its fields come next and no method needs one. */
  private @Nullable SerialInput open(ValueKryo kryo, Input in, Object value, Level level)
      throws IOException {
    boolean plain =
        (kryo.readsVersion1() && !level.hasMethods())
            || (level.reader() == null && SerialInput.takeTag(in, SerialOutput.FIELDS));
    return plain ? null : new SerialInput(kryo, in, value, level.fields(), level.slots(), filtered);
  }

  private void close(
      ValueKryo kryo, Input in, Object value, Level level, @Nullable SerialInput stream)
      throws IOException {
    if (stream != null && !stream.readFields && !level.fields().addedFields.isEmpty()) {
      throw new IllegalArgumentException(Refusals.addedButNotWritten(level.fields().owner));
    } else if (stream != null) {
      stream.skipToEnd();
    } else if ((level.hasMethods() || !kryo.readsVersion1())
        && !SerialInput.takeTag(in, SerialOutput.END)) {
      new SerialInput(kryo, in, value, level.fields(), level.slots(), filtered).skipToEnd();
    }
  }

  private Prepared prepare(ValueKryo kryo) {
    if (filtered) {
      SerialFilter.check(kryo, type, -1);
    }
    if (prepared == null) {
      HashTableForm table = external ? null : HashTableForm.of(type);
      Class<?> top = external ? type : table == null ? null : table.root;
      boolean constructible = SerialMethods.constructorOf(type) != null;
      boolean serializable = Serializable.class.isAssignableFrom(type);
      SerialForm whole = new SerialForm(type, top, false);
      boolean methods = whole.levels.stream().anyMatch(Level::hasMethods);
      // As in Java's serialization, a class with a form of its own must itself save what its
      // non-serializable superclasses hold.
      boolean byJava = !ofTheJdk && constructible && SerialMethods.hasOwnForm(type);
      prepared =
          new Prepared(
              byJava ? new SerialForm(type, top, true) : whole,
              whole,
              table,
              serializable && (constructible || !external)
                  ? SerialMethods.instantiatorOf(type)
                  : () -> kryo.newInstance(type),
              !constructible || !(methods || JdkClasses.isClosed(type)));
    }
    return prepared;
  }
}
