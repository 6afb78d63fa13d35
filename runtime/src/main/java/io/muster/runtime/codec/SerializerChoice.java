package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.KryoSerializable;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.SerializerFactory;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.CollectionSerializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers;
import com.esotericsoftware.kryo.serializers.OptionalSerializers;
import com.esotericsoftware.kryo.serializers.TimeSerializers;
import java.io.Externalizable;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The policy, the same at both ends: which classes travel, and by which serializer. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Kryo's own signatures are raw.
final class SerializerChoice implements SerializerFactory<Serializer<?>> {
  /** Kryo's serializers for these lose nothing, and are quicker than the serial forms. */
  private static final Set<Class<?>> LEFT_TO_KRYO =
      Set.of(
          ArrayList.class,
          BigInteger.class,
          BigDecimal.class,
          Instant.class,
          Duration.class,
          LocalDate.class,
          LocalTime.class,
          LocalDateTime.class,
          Optional.class,
          OptionalInt.class,
          OptionalLong.class,
          OptionalDouble.class);

  private static final ClassValue<Boolean> BUILT_IN =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return type != DefaultSerializers.KryoSerializableSerializer.class
              && Set.of(
                      DefaultSerializers.class,
                      TimeSerializers.class,
                      OptionalSerializers.class,
                      CollectionSerializer.class,
                      SerializerChoice.class,
                      OrdinarySerializer.class,
                      GeneratorSerializer.class,
                      ViewSerializer.class,
                      RecordFieldSerializer.class,
                      ArraySerializer.class,
                      EnumConstantSerializer.class,
                      ClassSerializer.class,
                      LambdaSerializer.class,
                      SerialFormSerializer.class,
                      HandleSerializer.class)
                  .contains(Objects.requireNonNullElse(type.getDeclaringClass(), type));
        }
      };

  private final ValueKryo kryo;
  private boolean registeredOnly;

  SerializerChoice(ValueKryo kryo) {
    this.kryo = kryo;
  }

  /** Called after the set-ups, so that whatever they register is admitted. */
  void restrict(boolean registeredOnly) {
    this.registeredOnly = registeredOnly;
  }

  boolean admits(Class<?> type) {
    return !registeredOnly
        || type.isArray()
        || type.isRecord()
        || type.isEnum()
        || JdkClasses.isCommon(type)
        || isListed(type)
        || registeredFor(type) != null;
  }

  /** Returns the serializer last registered for an interface or abstract class above the type. */
  @Nullable Serializer<?> registeredFor(Class<?> type) {
    Serializer<?> found = null;
    for (Registration registration : kryo.codec.registrations) {
      if (registration.serializer() != null
          && Modifier.isAbstract(registration.type().getModifiers())
          && registration.type().isAssignableFrom(type)) {
        found = registration.serializer();
      }
    }
    return isListed(type) || (JdkClasses.isCommon(type) && !type.isEnum()) ? null : found;
  }

  Serializer<?> unregistered(Class<?> type) {
    return new RefusingSerializer(Refusals.unregistered(type));
  }

  /**
   * Returns whether the serializer is Muster's, or one of Kryo's that Muster may choose. None of
   * these changes an array after it has written it.
   */
  static boolean isBuiltIn(Serializer<?> serializer) {
    return BUILT_IN.get(serializer.getClass());
  }

  static boolean refuses(Kryo kryo, Class<?> type) {
    return kryo.getSerializer(type) instanceof RefusingSerializer;
  }

  /** Kryo's own defaults serve the rest. */
  @Override
  public boolean isSupported(Class type) {
    return !LEFT_TO_KRYO.contains(type)
        && !(JdkClasses.contains(type) && Charset.class.isAssignableFrom(type));
  }

  @Override
  public Serializer<?> newSerializer(Kryo unused, Class raw) {
    Class<?> type = raw;
    if (type.isArray()) {
      return new ArraySerializer();
    } else if (type.isEnum()) {
      return new EnumConstantSerializer(type);
    } else if (KryoSerializable.class.isAssignableFrom(type) && !type.isRecord()) {
      return new DefaultSerializers.KryoSerializableSerializer();
    } else if (type == Class.class) {
      return new ClassSerializer();
    } else if (JdkClasses.contains(type) && Path.class.isAssignableFrom(type)) {
      return new PathSerializer();
    } else if (GeneratorSerializer.covers(type)) {
      return new GeneratorSerializer();
    } else if (Views.isView(type)) {
      Serializer<Object> own = fieldsOf(type);
      return new ViewSerializer(own, new ReplacingSerializer(Views::snapshot, own));
    } else if (isActorRef(type)) {
      return new RefusingSerializer(Refusals.actorRef(type));
    } else if (JdkClasses.contains(type)
        && Map.Entry.class.isAssignableFrom(type)
        && !Modifier.isPublic(type.getModifiers())) {
      return new ReplacingSerializer(
          entry -> new AbstractMap.SimpleImmutableEntry<>((Map.Entry<?, ?>) entry), fieldsOf(type));
    }
    MethodHandle writeReplace = SerialMethods.find("writeReplace", type);
    if (writeReplace == null) {
      return fieldsOf(type);
    }
    return new ReplacingSerializer(
        value -> {
          if (!JdkClasses.contains(type)) {
            SerialFilter.check(kryo, type, -1);
          }
          try {
            return SerialMethods.call(writeReplace, value);
          } catch (KryoException e) {
            throw kryo.refusalOfForm(type, e);
          }
        },
        fieldsOf(type));
  }

  /** Its serial form can be read only by Pekko's own remoting. */
  private static boolean isActorRef(Class<?> type) {
    return type.getName().startsWith("org.apache.pekko.")
        && Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
            .flatMap(level -> Stream.concat(Stream.of(level), Stream.of(level.getInterfaces())))
            .anyMatch(above -> above.getSimpleName().matches("ActorRef(Impl)?"));
  }

  private boolean isListed(Class<?> type) {
    for (Registration registration : kryo.codec.registrations) {
      if (registration.type() == type) {
        return true;
      }
    }
    return false;
  }

  @SuppressWarnings("unchecked") // Each takes any object of the type.
  private Serializer<Object> fieldsOf(Class<?> type) {
    if (Proxy.isProxyClass(type) || ClassLoader.class.isAssignableFrom(type)) {
      return new RefusingSerializer(Refusals.closed(type, type));
    } else if (type.isRecord()) {
      return JdkClasses.isClosed(type)
          ? new RefusingSerializer(Refusals.closed(type, type))
          : new RecordFieldSerializer(type);
    } else if (!isListed(type) && Views.isViewOfTransientState(type)) {
      return new RefusingSerializer(Refusals.view(type));
    }
    boolean ordinary =
        SerialMethods.find("readResolve", type) == null
            && !Externalizable.class.isAssignableFrom(type);
    Class<?> below = null;
    for (Class<?> level = type;
        level != null && level != Object.class;
        level = level.getSuperclass()) {
      if (JdkClasses.isClosed(level) && (below == null || SerialFields.hasState(level))) {
        ordinary = false;
        // A closed class's serial form covers the state that it inherits. AbstractList and
        // AbstractMap hold only caches.
        if (!Serializable.class.isAssignableFrom(level)
            && (below == null
                || !(JdkClasses.isClosed(below)
                    || level == AbstractList.class
                    || level == AbstractMap.class))) {
          return new RefusingSerializer(Refusals.closed(type, level));
        }
      }
      ordinary &= !SerialMethods.hasMethods(level);
      below = level;
    }
    if (!ordinary || SerialMethods.hasOwnForm(type)) {
      return new SerialFormSerializer(type, ordinary);
    }
    return Constants.isStateless(type)
        ? new OrdinarySerializer(kryo, type)
        : kryo.ordinarySerializer(type);
  }

  /** Refuses only when an instance is met, so that the refusal can say where. */
  private static final class RefusingSerializer extends Serializer<Object> {
    private final String reason;

    RefusingSerializer(String reason) {
      this.reason = reason;
    }

    @Override
    public void write(Kryo kryo, Output out, Object value) {
      throw ((ValueKryo) kryo).refusal(reason);
    }

    @Override
    public Object read(Kryo kryo, Input in, Class<?> type) {
      throw new IllegalArgumentException(reason);
    }
  }

  /** Sends another object in a value's place. One of the same class is not replaced again. */
  private static final class ReplacingSerializer extends Serializer<Object> {
    private final UnaryOperator<Object> replace;
    private final Serializer<Object> own;

    ReplacingSerializer(UnaryOperator<Object> replace, Serializer<Object> own) {
      this.replace = replace;
      this.own = own;
    }

    @Override
    public void write(Kryo kryo, Output out, Object value) {
      Object replacement = replace.apply(value);
      boolean sameClass = replacement != null && replacement.getClass() == value.getClass();
      out.writeBoolean(sameClass);
      if (sameClass) {
        own.write(kryo, out, replacement);
      } else {
        ((ValueKryo) kryo).writePart(out, replacement);
      }
    }

    @Override
    public @Nullable Object read(Kryo kryo, Input in, Class<?> type) {
      return in.readBoolean() ? own.read(kryo, in, type) : ((ValueKryo) kryo).readPart(in);
    }
  }

  private static final class PathSerializer extends Serializer<Object> {
    @Override
    public void write(Kryo kryo, Output out, Object path) {
      if (!((Path) path).getFileSystem().equals(Path.of("").getFileSystem())) {
        throw ((ValueKryo) kryo)
            .refusal(
                "The path "
                    + path
                    + " cannot travel: it is not on the default file system. Send its URI.");
      }
      out.writeString(path.toString());
    }

    @Override
    public Object read(Kryo kryo, Input in, Class<?> type) {
      return Path.of(in.readString());
    }
  }
}
