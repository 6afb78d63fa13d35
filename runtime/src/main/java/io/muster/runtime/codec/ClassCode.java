package io.muster.runtime.codec;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What fingerprints need to know of one class file. {@link ClassCodeParser} fills it once, and any
 * thread may read it afterwards. Class names here are the JVM's own, with slashes.
 */
final class ClassCode {
  /** One entry for each loaded class that was asked about. No entry refers to its class. */
  private static final Map<Class<?>, ClassCode> KNOWN =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** A use of something whose name may hold a number that the compiler chose. */
  sealed interface Use {}

  record ClassUse(String name) implements Use {}

  /** {@code method} is a name followed by a descriptor. */
  record MethodUse(String owner, String method) implements Use {}

  /**
   * A switch on an enum. Its keys are numbers that a table in another class gives the constants.
   */
  record SwitchUse(String owner, String table, Map<Integer, Integer> targets) implements Use {}

  /**
   * A method, or a class's declaration with its fields.
   *
   * @param hash covers all but the uses
   * @param numbered whether the compiler made this method and chose its name
   * @param line the first in the source, or 0
   */
  record Part(String hash, List<Use> uses, boolean numbered, int line) {}

  Part declaration = new Part("", List.of(), false, 0);

  /** By name and descriptor. */
  final Map<String, Part> methods = new TreeMap<>();

  /** Every class that the code names. */
  final Set<String> mentioned = new TreeSet<>();

  /** The nested classes that this one declares or uses, if their names hold a number. */
  final List<String> nested = new ArrayList<>();

  /** For a class that is instantiated here and stored straight in a field, the field's name. */
  final Map<String, String> fieldOfInstance = new HashMap<>();

  /** For each table of the switches on an enum, the constant that each key stands for. */
  final Map<String, Map<Integer, String>> switchTables = new HashMap<>();

  /** What {@link CodeFingerprint} has found for the class and for each of its methods. */
  final Map<String, String> fingerprints = new ConcurrentHashMap<>();

  String sourceFile = "";
  String enclosingMethod = "";
  boolean hasStaticState;

  /** The size of the class file, or 0 if there is none that matches the loaded class. */
  int bytes;

  /** If true, nothing is known of the methods, and the declaration's hash stands for them all. */
  boolean opaque;

  static ClassCode of(Class<?> type) {
    ClassCode known = KNOWN.get(type);
    if (known != null) {
      return known;
    }
    ClassCode read = read(type);
    known = KNOWN.putIfAbsent(type, read);
    return known != null ? known : read;
  }

  /** Returns the class that code in {@code user} means by a name, without initializing it. */
  static @Nullable Class<?> resolve(String name, Class<?> user) {
    try {
      return Class.forName(name.replace('/', '.'), false, user.getClassLoader());
    } catch (ClassNotFoundException | LinkageError absent) {
      return null;
    }
  }

  static String nameOf(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  /** Returns whether the compiler made the method, as it does for the body of a lambda. */
  boolean isNumbered(String method) {
    Part part = methods.get(method);
    return part == null ? opaque : part.numbered();
  }

  /** Returns the file and the first line of a method, or of the class, as far as they are known. */
  String sourceOf(@Nullable String method) {
    int line = 0;
    for (Map.Entry<String, Part> each : methods.entrySet()) {
      int first = each.getValue().line();
      if ((method == null || method.equals(each.getKey())) && first > 0) {
        line = line == 0 ? first : Math.min(line, first);
      }
    }
    return line == 0 ? sourceFile : sourceFile + ":" + line;
  }

  private static ClassCode read(Class<?> type) {
    byte[] file = ClassFiles.read(type);
    if (file == null) {
      return unreadable();
    }
    ClassCode code;
    try {
      code = ClassCodeParser.parse(file);
    } catch (RuntimeException beyondTheParser) {
      // Equal bytes are equal code, given that the classes which they may refer to are equal too.
      List<Use> nest = new ArrayList<>();
      for (Class<?> member : type.getNestMembers()) {
        nest.add(new ClassUse(nameOf(member)));
      }
      code = opaque(CodeHash.of(file), nest);
    }
    code.bytes = file.length;
    return code.opaque || code.describes(type) ? code : unreadable();
  }

  /** Code that cannot be read equals only itself, in this JVM. */
  private static ClassCode unreadable() {
    return opaque(UUID.randomUUID().toString(), List.of());
  }

  private static ClassCode opaque(String hash, List<Use> uses) {
    ClassCode code = new ClassCode();
    code.declaration = new Part(hash, uses, false, 0);
    code.opaque = true;
    return code;
  }

  /**
   * Tells whether the file has the same lambdas as the loaded class. If it was rebuilt after the
   * class was loaded, its names may stand for other code.
   */
  private boolean describes(Class<?> type) {
    Set<String> inFile = new HashSet<>();
    for (String method : methods.keySet()) {
      if (method.startsWith("lambda$")) {
        inFile.add(method.substring(0, method.indexOf('(')));
      }
    }
    if (inFile.isEmpty()) {
      return true;
    }
    Set<String> loaded = new HashSet<>();
    try {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().startsWith("lambda$")) {
          loaded.add(method.getName());
        }
      }
    } catch (LinkageError namesAnAbsentClass) {
      return true;
    }
    return loaded.equals(inFile);
  }
}
