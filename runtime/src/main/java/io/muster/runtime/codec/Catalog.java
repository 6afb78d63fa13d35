package io.muster.runtime.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.Serializer;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The policy, the same at both ends: which classes travel, and under which tag. Thread-safe. */
final class Catalog {
  static final int NULL = 0;

  /** A record or an enum; its class name follows. */
  static final int NAMED = 1;

  /** A lambda; its description follows. */
  static final int LAMBDA = 2;

  /** A class or lambda named earlier in the same value; its position follows. */
  static final int REPEAT = 3;

  /** How many names of one value a {@link #REPEAT} can refer to. */
  static final int MAX_REPEATS = 64;

  private static final ValueShape[] VALUES = ValueShape.values();
  private static final ContainerShape[] CONTAINERS = ContainerShape.values();
  private static final int FIRST_VALUE = 4;
  private static final int FIRST_CONTAINER = FIRST_VALUE + VALUES.length;
  private static final int FIRST_REGISTERED = FIRST_CONTAINER + CONTAINERS.length;
  private static final int MAX_CACHED = 8192;

  /** How a class travels. The name is empty unless the tag calls for one. */
  record Form(int tag, byte[] name, Shape shape) {
    Form(int tag, Shape shape) {
      this(tag, new byte[0], shape);
    }
  }

  private final List<Registration> registrations;
  private final ClassLoader loader;
  private final Map<Class<?>, Form> forms = new ConcurrentHashMap<>();
  private final Map<Integer, Shape> registered = new ConcurrentHashMap<>();
  private final Map<String, Shape> named = new ConcurrentHashMap<>();
  private final Map<String, Shape> lambdas = new ConcurrentHashMap<>();
  private final Map<String, Class<?>> loaded = new ConcurrentHashMap<>();

  /** Lets a value come back to its own JVM even when the loader cannot see its class. */
  private final Map<String, Class<?>> sent = new ConcurrentHashMap<>();

  private final BlockingQueue<KryoBridge> idleKryos = new ArrayBlockingQueue<>(16);

  Catalog(List<Registration> registrations, ClassLoader loader) {
    this.registrations = registrations;
    this.loader = loader;
  }

  Form formOf(Object value) throws ReflectiveOperationException {
    Form form = forms.get(value.getClass());
    return form != null ? form : cache(forms, value.getClass(), classify(value));
  }

  Shape shapeOf(int tag) {
    if (tag < FIRST_VALUE || tag >= FIRST_REGISTERED + registrations.size()) {
      throw new IllegalArgumentException("no class has the tag " + tag);
    } else if (tag < FIRST_CONTAINER) {
      return VALUES[tag - FIRST_VALUE];
    } else if (tag < FIRST_REGISTERED) {
      return CONTAINERS[tag - FIRST_CONTAINER];
    }
    Shape shape = registered.get(tag);
    return shape != null
        ? shape
        : cache(registered, tag, shapeOf(registrations.get(tag - FIRST_REGISTERED)));
  }

  private static Shape shapeOf(Registration registration) {
    Serializer<?> serializer = registration.serializer();
    return serializer == null
        ? new FieldShape(registration.type())
        : new SerializerShape(registration.type(), serializer);
  }

  Shape named(String name) {
    Shape shape = named.get(name);
    return shape != null ? shape : cache(named, name, named(load(name)));
  }

  private static Shape named(Class<?> type) {
    if (Handle.class.isAssignableFrom(type)) {
      throw new IllegalArgumentException(type.getName() + " travels only as a handle");
    } else if (type.isRecord()) {
      return new RecordShape(type);
    } else if (type.isEnum()) {
      return new EnumShape(type);
    }
    throw Refusals.unregistered(type);
  }

  Shape lambda(String description) throws ReflectiveOperationException {
    Shape shape = lambdas.get(description);
    return shape != null ? shape : cache(lambdas, description, new LambdaShape(description, this));
  }

  /** Returns the name that {@link #load} takes. */
  String nameOf(Class<?> type) {
    if (type.isHidden()) {
      throw new IllegalArgumentException(
          "The class " + type.getName() + " cannot travel: no other JVM knows it by that name.");
    }
    if (sent.get(type.getName()) != type) {
      cache(sent, type.getName(), type);
    }
    return type.getName();
  }

  /** Finds a class without initializing it. */
  Class<?> load(String name) {
    Class<?> type = loaded.get(name);
    return type != null ? type : cache(loaded, name, find(name));
  }

  KryoBridge borrowKryo() {
    KryoBridge kryo = idleKryos.poll();
    return kryo != null ? kryo : new KryoBridge(loader);
  }

  /** Takes back an instance that did not throw, unless enough are idle. */
  void returnKryo(KryoBridge kryo) {
    kryo.release();
    boolean unused = idleKryos.offer(kryo);
  }

  private Class<?> find(String name) {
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
      if (primitive.getName().equals(name)) {
        return primitive;
      }
    }
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException notTheProgramsClass) {
      Class<?> type = sent.get(name);
      try {
        return type != null ? type : Class.forName(name, false, Catalog.class.getClassLoader());
      } catch (ClassNotFoundException e) {
        throw Refusals.missing(name, e);
      }
    }
  }

  private Form classify(Object value) throws ReflectiveOperationException {
    Class<?> type =
        value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass();
    if (value instanceof Handle) {
      return new Form(FIRST_VALUE + ValueShape.HANDLE.ordinal(), ValueShape.HANDLE);
    }
    int exact = -1;
    int inherited = -1;
    for (int i = 0; i < registrations.size(); i++) {
      Registration registration = registrations.get(i);
      boolean custom = registration.serializer() != null;
      if (registration.type() == type && (custom || exact < 0)) {
        exact = i;
      } else if (custom
          && Modifier.isAbstract(registration.type().getModifiers())
          && registration.type().isInstance(value)) {
        inherited = i;
      }
    }
    if (exact < 0 || registrations.get(exact).serializer() == null) {
      Form form = builtIn(value, type);
      if (form != null) {
        return form;
      }
    }
    if (exact < 0 && inherited < 0) {
      throw Refusals.unregistered(type);
    }
    int tag = FIRST_REGISTERED + (exact >= 0 ? exact : inherited);
    return new Form(tag, shapeOf(tag));
  }

  private @Nullable Form builtIn(Object value, Class<?> type) throws ReflectiveOperationException {
    if (type.isRecord() || type.isEnum()) {
      ValueShape known = type.getClassLoader() == null ? ValueShape.of(value) : null;
      return known != null
          ? new Form(FIRST_VALUE + known.ordinal(), known)
          : new Form(NAMED, nameOf(type).getBytes(UTF_8), named(type));
    }
    if (type.isHidden() && value instanceof Serializable) {
      LambdaShape shape = new LambdaShape(value, this);
      return new Form(LAMBDA, shape.description().getBytes(UTF_8), shape);
    }
    if (type.getClassLoader() != null && !type.isArray()) {
      return null;
    }
    ValueShape known = ValueShape.of(value);
    if (known != null) {
      return new Form(FIRST_VALUE + known.ordinal(), known);
    }
    ContainerShape container = ContainerShape.of(value);
    return container == null ? null : new Form(FIRST_CONTAINER + container.ordinal(), container);
  }

  private static <K, V> V cache(Map<K, V> cache, K key, V value) {
    if (cache.size() >= MAX_CACHED) {
      cache.clear();
    }
    cache.put(key, value);
    return value;
  }
}
