package io.muster.runtime.codec;

import io.muster.runtime.codec.ClassCode.ClassUse;
import io.muster.runtime.codec.ClassCode.MethodUse;
import io.muster.runtime.codec.ClassCode.Part;
import io.muster.runtime.codec.ClassCode.SwitchUse;
import io.muster.runtime.codec.ClassCode.Use;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;

/**
 * Tells one build of a program from another, so that a resumed job can say that it has changed.
 *
 * <p>It hashes the code of a class and of the classes that this names, and so on, the nearest
 * first. Classes that share the first two parts of the root's package, such as {@code com.example},
 * come before those of libraries. The walk ends after {@link #MAX_CLASSES} classes or {@link
 * #MAX_BYTES} bytes of class files, so a change beyond those goes unnoticed. Comments and line
 * numbers do not count. Classes are loaded but not initialized.
 */
public final class ProgramFingerprint {
  static final int MAX_CLASSES = 128;
  static final int MAX_BYTES = 256 << 10;

  /** The JDK's commonest packages, which need no loading to tell, and Muster with its libraries. */
  private static final List<String> LEFT_OUT =
      List.of(
          "java/",
          "io/muster/runtime/",
          "io/muster/actors/",
          "io/muster/bootstrap/",
          "io/muster/testkit/",
          "com/esotericsoftware/",
          "org/apache/pekko/");

  private static final ClassValue<String> KNOWN =
      new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> root) {
          return ClassCode.of(root).bytes == 0 ? "" : new ProgramFingerprint(root).walk();
        }
      };

  private final Class<?> root;
  private final String ownPrefix;
  private final CodeHash hash = new CodeHash();
  private final Set<String> seen = new HashSet<>();
  private final Queue<String> own = new ArrayDeque<>();
  private final Queue<String> libraries = new ArrayDeque<>();

  private ProgramFingerprint(Class<?> root) {
    this.root = root;
    ownPrefix = prefixOf(ClassCode.nameOf(root));
  }

  /** Returns a short text that changes with the program's code, or "" if that cannot be read. */
  public static String of(Class<?> root) {
    return KNOWN.get(root);
  }

  private String walk() {
    seen.add(ClassCode.nameOf(root));
    int bytes = add(root);
    for (int classes = 1; classes < MAX_CLASSES && bytes < MAX_BYTES; classes++) {
      String name = own.isEmpty() ? libraries.poll() : own.poll();
      if (name == null) {
        break;
      }
      Class<?> type = ClassCode.resolve(name, root);
      if (type != null && !JdkClasses.contains(type) && ClassCode.of(type).bytes > 0) {
        bytes += add(type);
      }
    }
    return hash.finish();
  }

  /** Returns the size of the class file. */
  private int add(Class<?> type) {
    ClassCode code = ClassCode.of(type);
    hash.add(type.getName());
    add(code.declaration);
    for (Part method : code.methods.values()) {
      add(method);
    }
    for (String name : code.mentioned) {
      enqueue(name);
    }
    return code.bytes;
  }

  private void add(Part part) {
    hash.add(part.hash());
    for (Use use : part.uses()) {
      if (use instanceof ClassUse named) {
        hash.add(named.name());
      } else if (use instanceof MethodUse call) {
        hash.add(call.owner() + call.method());
      } else if (use instanceof SwitchUse onEnum) {
        hash.add(onEnum.targets().toString());
        enqueue(onEnum.owner());
      }
    }
  }

  private void enqueue(String name) {
    if (seen.add(name) && !isLeftOut(name)) {
      (prefixOf(name).equals(ownPrefix) ? own : libraries).add(name);
    }
  }

  private static boolean isLeftOut(String name) {
    for (String prefix : LEFT_OUT) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return name.substring(0, name.lastIndexOf('/') + 1).equals("io/muster/");
  }

  /** Returns the first two parts of a class's package, or as many as it has. */
  private static String prefixOf(String name) {
    int first = name.indexOf('/');
    return name.substring(0, Math.max(first, name.indexOf('/', first + 1)) + 1);
  }
}
