package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.InvalidObjectException;
import java.io.ObjectInputValidation;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/**
 * Kryo as Muster sets it up, with the state of the one value that it is writing or reading. One
 * thread uses it at a time.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Kryo's own signatures are raw.
final class ValueKryo extends Kryo {
  /** Above the ids that users choose, and still two bytes long. */
  private static final int FIRST_OWN_ID = 16_000;

  final ObjectCodec codec;
  final ReferenceTable references;
  final ClassNames names;

  /** What is left to do once the whole value has been read. */
  final List<Runnable> completions = new ArrayList<>();

  /** What {@code readObject} methods registered, the highest priority first. */
  final Map<Integer, List<ObjectInputValidation>> validations =
      new TreeMap<>(Collections.reverseOrder());

  Handles handles = Handles.NONE;
  @Nullable ValueOutput output;
  @Nullable ValueInput input;

  /** Whether an exception's field that cannot travel is written as null. */
  boolean lenient;

  /** Whether this only tries out a part of another value. */
  boolean probing;

  private final SerializerChoice choice = new SerializerChoice(this);
  private final com.esotericsoftware.kryo.Registration handle;
  private final com.esotericsoftware.kryo.Registration lambda;

  ValueKryo(ObjectCodec codec) {
    super(new ClassNames(codec), new ReferenceTable(codec.maxDepth));
    this.codec = codec;
    references = (ReferenceTable) getReferenceResolver();
    names = (ClassNames) getClassResolver();
    setClassLoader(codec.classLoader());
    setRegistrationRequired(false);
    setOptimizedGenerics(false);
    setInstantiatorStrategy(ValueKryo::instantiatorOf);
    setDefaultSerializer(new OrdinarySerializer.OrdinaryFactory());
    // This hides Kryo's own defaults, many of which lose state, but not those that a set-up adds.
    addDefaultSerializer(Object.class, choice);
    handle = register(Handle.class, new HandleSerializer(), FIRST_OWN_ID);
    lambda = register(SerializedLambda.class, new LambdaSerializer(), FIRST_OWN_ID + 1);
    for (Registration registration : codec.registrations) {
      if (registration.serializer() != null) {
        register(registration.type(), registration.serializer());
      }
    }
    for (Consumer<Kryo> setup : codec.setups) {
      setup.accept(this);
    }
    if (!getReferences() || !references.equals(getReferenceResolver())) {
      throw new IllegalArgumentException(
          "A Kryo set-up may not change how references are kept: copies would lose their sharing.");
    }
    choice.restrict(codec.registeredOnly || isRegistrationRequired());
    setRegistrationRequired(false);
    setAutoReset(false);
  }

  void write(@Nullable Object value, Handles handles, ValueOutput out) {
    this.handles = handles;
    output = out;
    writeClassAndObject(out, value);
    out.flush();
  }

  @Nullable Object read(ValueInput in, Handles handles) {
    this.handles = handles;
    input = in;
    Object value = readClassAndObject(in);
    if (!in.end()) {
      throw new IllegalArgumentException("bytes are left over");
    }
    completions.forEach(Runnable::run);
    try {
      for (List<ObjectInputValidation> samePriority : validations.values()) {
        for (ObjectInputValidation validation : samePriority) {
          validation.validateObject();
        }
      }
    } catch (InvalidObjectException e) {
      throw new KryoException(e);
    }
    return value;
  }

  /** Forgets the value, and returns whether this instance is small enough to keep. */
  boolean clear() {
    reset();
    completions.clear();
    validations.clear();
    handles = Handles.NONE;
    lenient = false;
    probing = false;
    output = null;
    input = null;
    return !names.isFull();
  }

  /** Returns an exception that says which fields lead to the object being written, if any. */
  IllegalArgumentException refusal(String reason) {
    List<Object> path = output == null ? List.of() : references.path();
    return new IllegalArgumentException(
        path.size() < 2 ? reason : reason + " [at " + FieldPath.describe(path) + "]");
  }

  /** Writes what a user would not count as a level of nesting, such as a wrapper's collection. */
  void writePart(Output out, @Nullable Object part) {
    references.uncountedLevels++;
    writeClassAndObject(out, part);
    references.uncountedLevels--;
  }

  @Nullable Object readPart(Input in) {
    references.uncountedLevels++;
    Object part = readClassAndObject(in);
    references.uncountedLevels--;
    return part;
  }

  @Override
  public com.esotericsoftware.kryo.Registration getRegistration(Class type) {
    com.esotericsoftware.kryo.Registration known = names.getRegistration(type);
    if (Handle.class.isAssignableFrom(type)) {
      return handle;
    } else if (known != null) {
      return known;
    } else if (type.isHidden()) {
      return lambda;
    }
    Class parent = type.getSuperclass();
    return parent != null && parent.isEnum()
        ? getRegistration(parent)
        : names.registerImplicit(type);
  }

  @Override
  public com.esotericsoftware.kryo.Registration writeClass(Output out, Class type) {
    com.esotericsoftware.kryo.Registration registration = super.writeClass(out, type);
    // A user's serializer may change an array after it has handed it over.
    if (output != null
        && registration != null
        && !SerializerChoice.isBuiltIn(registration.getSerializer())) {
      output.stopDeferring();
    }
    return registration;
  }

  @Override
  public Serializer getDefaultSerializer(Class type) {
    return choice.admits(type) ? super.getDefaultSerializer(type) : choice.unregistered(type);
  }

  @Override
  protected Serializer getDefaultSerializerForAnnotatedType(Class type) {
    Serializer registered = choice.registeredFor(type);
    return registered != null ? registered : super.getDefaultSerializerForAnnotatedType(type);
  }

  Serializer ordinarySerializer(Class type) {
    return newDefaultSerializer(type);
  }

  /** The declared type never stands for the class: a handle or a replacement may take its place. */
  @Override
  public boolean isFinal(Class type) {
    return false;
  }

  // These four name the class too, so a serializer may read an object back by its interface.

  @Override
  public void writeObject(Output out, Object value) {
    writeClassAndObject(out, value);
  }

  @Override
  public void writeObjectOrNull(Output out, Object value, Class type) {
    writeClassAndObject(out, value);
  }

  @Override
  public <T> T readObject(Input in, Class<T> type) {
    return (T) readClassAndObject(in);
  }

  @Override
  public <T> T readObjectOrNull(Input in, Class<T> type) {
    return (T) readClassAndObject(in);
  }

  /** Unlike Kryo's own strategy, this generates no class. */
  private static <T> ObjectInstantiator<T> instantiatorOf(Class<T> type) {
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (constructor.getParameterCount() == 0 && constructor.trySetAccessible()) {
        return () -> type.cast(SerialMethods.construct(constructor));
      }
    }
    return new StdInstantiatorStrategy().newInstantiatorOf(type);
  }
}
