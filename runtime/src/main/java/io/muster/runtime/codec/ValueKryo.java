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
 * Kryo as Muster sets it up, with the state of the one value that it is writing or reading. One
 * thread uses it at a time.
 *
 * <p>It writes and reads the reference before each object itself, because a reference may also name
 * a {@linkplain Constants constant}, or an object in {@linkplain ValueFrames bytes that were
 * skipped}.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Kryo's own signatures are raw.
final class ValueKryo extends Kryo {
  /** Above the ids that users choose, and still two bytes long. */
  private static final int FIRST_OWN_ID = 16_000;

  private static final int MAX_USAGES = 8192;

  // The kinds of reference. Any higher one is this much more than the number of an earlier object.
  private static final int NEW = 1;
  private static final int CONSTANT = 2;
  private static final int FRAMED = 3;
  private static final int EARLIER = 4;
  private static final int EARLIER_IN_VERSION_1 = 2;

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
  private int depth;

  /** The number of the object being read, until its serializer has handed it over, or else -1. */
  private int unbound = -1;

  private @Nullable ValueKryo spare;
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
    depth = 0;
    unbound = -1;
    frames.reset();
    constants.reset();
    views.reset();
    records.reset();
  }

  @Override
  public int getDepth() {
    return depth;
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
      writeBody(out, value, registration.getSerializer(), false);
    }
  }

  @Override
  public void writeObject(Output out, Object value, Serializer serializer) {
    writeBody(out, Objects.requireNonNull(value), serializer, false);
  }

  @Override
  public void writeObjectOrNull(Output out, @Nullable Object value, Serializer serializer) {
    writeBody(out, value, serializer, true);
  }

  @Override
  @SuppressWarnings("NullAway") // Kryo's own returns null too.
  public Object readClassAndObject(Input in) {
    com.esotericsoftware.kryo.Registration registration = readClass(in);
    return registration == null
        ? null
        : readBody(in, registration.getType(), registration.getSerializer(), false);
  }

  @Override
  public <T> @Nullable T readObject(Input in, Class<T> type, Serializer serializer) {
    return (T) readBody(in, type, serializer, false);
  }

  @Override
  public <T> @Nullable T readObjectOrNull(Input in, Class<T> type, Serializer serializer) {
    return (T) readBody(in, type, serializer, true);
  }

  @Override
  public void reference(Object value) {
    if (input == null) {
      // This is Kryo's own deep copy.
      super.reference(value);
    } else if (unbound >= 0 && value != null) {
      references.setReadObject(unbound, value);
      unbound = -1;
    }
  }

  /** Returns the number of the object whose serializer has just been asked to read it. */
  int idBeingRead() {
    return references.nextId - 1;
  }

  private void writeBody(
      Output out, @Nullable Object value, Serializer serializer, boolean mayBeNull) {
    depth++;
    try {
      if (value == null) {
        out.writeByte(NULL);
      } else if (!references.useReferences(value.getClass())) {
        if (mayBeNull) {
          out.writeByte(NEW);
        }
        serializer.write(this, out, value);
      } else if (writeReference(out, value, serializer)) {
        serializer.write(this, out, value);
      }
    } finally {
      depth--;
    }
  }

  /** Returns whether the object is new, so that its body must follow. */
  private boolean writeReference(Output out, Object value, Serializer serializer) {
    int id = references.getWrittenId(value);
    if (id < 0) {
      frames.noteStart(references.addWrittenObject(value), out, value, serializer);
      String constant = constants.nameOf(value, usageOf(value.getClass()).kind);
      out.writeByte(constant == null ? NEW : CONSTANT);
      if (constant != null) {
        out.writeString(constant);
      }
      return true;
    }
    long offset = 0;
    if (frames.begun && references.isOpen(id)) {
      frames.noteCycle(id);
    } else if (frames.begun) {
      offset = frames.offsetOf(id, value, serializer);
    }
    out.writeVarInt(offset == 0 ? id + EARLIER : FRAMED, true);
    if (offset != 0) {
      out.writeVarInt(id, true);
      out.writeVarLong(offset, true);
    }
    return false;
  }

  @Nullable Object readBody(Input in, Class type, Serializer serializer, boolean mayBeNull) {
    int outer = unbound;
    unbound = -1;
    depth++;
    try {
      boolean numbered = references.useReferences(type);
      int kind = numbered || mayBeNull ? in.readVarInt(true) : NEW;
      if (kind == NULL && mayBeNull) {
        return null;
      } else if (!numbered) {
        return serializer.read(this, in, type);
      } else if (kind != NEW && (kind != CONSTANT || readsVersion1())) {
        return readEarlier(in, kind, type, serializer);
      } else if (frames.begun && references.isNextRead()) {
        return frames.pass(in, type);
      }
      String constant = kind == CONSTANT ? in.readString() : null;
      int id = references.nextReadId(type);
      unbound = id;
      Object value = serializer.read(this, in, type);
      references.setReadObject(id, value);
      return constant == null || value == null ? value : constants.resolve(constant, id, value);
    } finally {
      depth--;
      unbound = outer;
    }
  }

  private @Nullable Object readEarlier(Input in, int kind, Class type, Serializer serializer) {
    if (readsVersion1()) {
      return references.getReadObject(type, kind - EARLIER_IN_VERSION_1);
    }
    int id = kind == FRAMED ? in.readVarInt(true) : kind - EARLIER;
    long offset = kind == FRAMED ? in.readVarLong(true) : 0;
    if (frames.begun) {
      frames.recover(id, offset, type, serializer);
    }
    return references.getReadObject(type, id);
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
    Constructor<?> constructor = SerialMethods.ownConstructorOf(type);
    return constructor != null
        ? () -> type.cast(SerialMethods.construct(constructor))
        : new StdInstantiatorStrategy().newInstantiatorOf(type);
  }
}
