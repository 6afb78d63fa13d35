package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.IdentityMap;
import java.io.InvalidObjectException;
import java.io.ObjectInputValidation;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/**
 * Kryo as Muster sets it up, with the state of the one value that it is writing or reading. {@link
 * ObjectCodec} lends an instance to one thread at a time.
 *
 * <p>Each object is written as its class, a reference and its body. {@link ClassNames} writes the
 * class, {@link ReferenceFormat} the reference, and the serializer from {@link SerializerChoice}
 * the body. That serializer hands the object's parts back to this class.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Kryo's own signatures are raw.
final class ValueKryo extends Kryo {
  /** Above the ids that users choose, and still two bytes long. */
  private static final int FIRST_OWN_ID = 16_000;

  private static final int MAX_USAGES = 8192;

  /** What every object of a class needs to have looked up. */
  private static final class Usage {
    final Class type;
    final com.esotericsoftware.kryo.Registration registration;
    final Constants.Kind kind;
    private @Nullable Serializer builtIn;

    Usage(Class type, com.esotericsoftware.kryo.Registration registration, Constants.Kind kind) {
      this.type = type;
      this.registration = registration;
      this.kind = kind;
    }

    /** A set-up may give a registration another serializer. */
    @SuppressWarnings("ReferenceEquality")
    boolean isBuiltIn(Serializer serializer) {
      if (serializer != builtIn && SerializerChoice.isBuiltIn(serializer)) {
        builtIn = serializer;
      }
      return serializer == builtIn;
    }
  }

  final ObjectCodec codec;
  final ReferenceTable references;
  final ClassNames names;
  final ReferenceFormat referenceFormat;
  final ValueFrames frames = new ValueFrames(this);
  final Constants constants = new Constants(this);
  final Views views = new Views(this);
  final RecordTrial records = new RecordTrial(this);

  /** The added fields that the writer of the value being read lacked. */
  final Set<Field> absentFields = new HashSet<>();

  /** Whether the value being read has shown an added field that only one of the builds has. */
  boolean hasOtherFields;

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

  /** Whether the value is a state that takes its original's place, and not a message. */
  boolean stored;

  final SerializerChoice choice = new SerializerChoice(this);
  private final IdentityMap<Class, Usage> usages = new IdentityMap<>();
  private @Nullable Usage lastUsage;
  private @Nullable ValueKryo spare;
  private final com.esotericsoftware.kryo.Registration handle;
  private final com.esotericsoftware.kryo.Registration lambda;

  ValueKryo(ObjectCodec codec) {
    super(new ClassNames(codec), new ReferenceTable(codec.maxDepth));
    this.codec = codec;
    references = (ReferenceTable) getReferenceResolver();
    referenceFormat = new ReferenceFormat(this, references);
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
    views.root = value;
    writeClassAndObject(out, value);
    out.flush();
    if (!probing) {
      views.verify();
      records.verify(value);
    }
  }

  /**
   * Returns another instance, with no value, for a trial while this one is in the middle of one.
   */
  ValueKryo spare() {
    if (spare == null || !spare.clear()) {
      spare = new ValueKryo(codec);
    }
    spare.probing = true;
    spare.lenient = lenient;
    return spare;
  }

  /** Returns the last {@link #spare}, which still has its value. */
  @Nullable ValueKryo spareInUse() {
    return spare;
  }

  boolean readsVersion1() {
    return input != null && input.format == 1;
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
    absentFields.clear();
    hasOtherFields = false;
    completions.clear();
    validations.clear();
    handles = Handles.NONE;
    lenient = false;
    probing = false;
    stored = false;
    records.passed = false;
    if (spare != null && (spare.input != null || spare.output != null) && !spare.clear()) {
      spare = null;
    }
    output = null;
    input = null;
    return !names.isFull() && usages.size <= MAX_USAGES;
  }

  @Override
  public void reset() {
    super.reset();
    referenceFormat.reset();
    frames.reset();
    constants.reset();
    views.reset();
    records.reset();
  }

  @Override
  public int getDepth() {
    return referenceFormat.depth();
  }

  /** Returns an exception that says which fields lead to the object being written, if any. */
  IllegalArgumentException refusal(String reason) {
    return refusal(reason, output == null ? List.of() : references.path());
  }

  /** Returns a refusal for what a class's own {@code writeObject} or the like has thrown. */
  IllegalArgumentException refusalOfForm(Class<?> type, Exception thrown) {
    Throwable cause = Refusals.causeOf(thrown, codec.maxDepth);
    return (IllegalArgumentException) refusal(Refusals.threw(type, cause)).initCause(cause);
  }

  static IllegalArgumentException refusal(String reason, List<Object> path) {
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
    return usageOf(type).registration;
  }

  @Override
  public com.esotericsoftware.kryo.Registration register(
      com.esotericsoftware.kryo.Registration added) {
    forgetUsages();
    return super.register(added);
  }

  @Override
  public com.esotericsoftware.kryo.Registration register(Class type, Serializer serializer) {
    forgetUsages();
    return super.register(type, serializer);
  }

  private void forgetUsages() {
    // Kryo's constructor registers too, before this class's fields are set.
    if (usages != null) {
      usages.clear();
      lastUsage = null;
    }
  }

  private Usage usageOf(Class type) {
    Usage usage = lastUsage;
    if (usage == null || usage.type != type) {
      usage = usages.get(type);
      if (usage == null) {
        usage = new Usage(type, findRegistration(type), constants.kindOf(type));
        usages.put(type, usage);
      }
      lastUsage = usage;
    }
    return usage;
  }

  private com.esotericsoftware.kryo.Registration findRegistration(Class type) {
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
  public com.esotericsoftware.kryo.@Nullable Registration writeClass(
      Output out, @Nullable Class type) {
    if (type == null) {
      out.writeByte(NULL);
      return null;
    }
    Usage usage = usageOf(type);
    com.esotericsoftware.kryo.Registration registration = usage.registration;
    Serializer serializer = registration.getSerializer();
    // A generator's class moves from one JDK to the next, so its body names its algorithm.
    Class named = serializer instanceof GeneratorSerializer ? RandomGenerator.class : type;
    if (frames.begun) {
      // The body of an enum's constant shares the enum's name, which is defined only once.
      frames.writeClass(out, named == type ? registration.getType() : named);
    } else {
      names.writeClass(out, named);
    }
    // A user's serializer may change an array after it has handed it over.
    if (output != null && !usage.isBuiltIn(serializer)) {
      output.stopDeferring();
    }
    return registration;
  }

  @Override
  public com.esotericsoftware.kryo.@Nullable Registration readClass(Input in) {
    return frames.begun ? frames.readClass(in) : names.readClass(in);
  }

  @Override
  public void writeClassAndObject(Output out, @Nullable Object value) {
    com.esotericsoftware.kryo.Registration registration =
        writeClass(out, value == null ? null : value.getClass());
    if (registration != null) {
      referenceFormat.write(out, value, registration.getSerializer(), false);
    }
  }

  @Override
  public void writeObject(Output out, Object value, Serializer serializer) {
    referenceFormat.write(out, Objects.requireNonNull(value), serializer, false);
  }

  @Override
  public void writeObjectOrNull(Output out, @Nullable Object value, Serializer serializer) {
    referenceFormat.write(out, value, serializer, true);
  }

  @Override
  @SuppressWarnings("NullAway") // Kryo's own returns null too.
  public Object readClassAndObject(Input in) {
    com.esotericsoftware.kryo.Registration registration = readClass(in);
    return registration == null
        ? null
        : referenceFormat.read(in, registration.getType(), registration.getSerializer(), false);
  }

  @Override
  public <T> @Nullable T readObject(Input in, Class<T> type, Serializer serializer) {
    return (T) referenceFormat.read(in, type, serializer, false);
  }

  @Override
  public <T> @Nullable T readObjectOrNull(Input in, Class<T> type, Serializer serializer) {
    return (T) referenceFormat.read(in, type, serializer, true);
  }

  @Override
  public void reference(Object value) {
    if (input == null) {
      // This is Kryo's own deep copy.
      super.reference(value);
    } else if (value != null) {
      referenceFormat.bind(value);
    }
  }

  /** Returns the number of the object whose serializer has just been asked to read it. */
  int idBeingRead() {
    return references.nextId - 1;
  }

  Constants.Kind kindOf(Class type) {
    return usageOf(type).kind;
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

  // These four write and read the class as well, unlike Kryo's own, so a serializer may read an
  // object back by its interface.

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
    Constructor<?> constructor = SerialMethods.ownConstructorOf(type);
    return constructor != null
        ? () -> type.cast(SerialMethods.construct(constructor))
        : new StdInstantiatorStrategy().newInstantiatorOf(type);
  }
}
