package io.muster.runtime.codec;

import io.muster.runtime.codec.ClassCode.ClassUse;
import io.muster.runtime.codec.ClassCode.MethodUse;
import io.muster.runtime.codec.ClassCode.Part;
import io.muster.runtime.codec.ClassCode.SwitchUse;
import io.muster.runtime.codec.ClassCode.Use;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the code of a {@linkplain NumberedClasses numbered class}, or of a lambda's body, so that
 * the hash stays the same when the compiler numbers the classes or lambdas differently.
 *
 * <p>A named class or method that the code uses counts by its name, so it may change. A numbered
 * one counts by its own code. These can use each other in cycles, so the hash walks them breadth
 * first, and writes each use as the position of its target in that walk.
 *
 * <p>A class that is {@linkplain NumberedClasses#isDistinct distinct} also counts by its simple
 * name and its place. Classes that agree in all of that are <i>twins</i>, and the hash then
 * includes which twin this is and how many there are. So a build that adds a twin refuses the value
 * instead of guessing.
 */
final class CodeFingerprint {
  /** The method that stands for a whole class. */
  private static final String WHOLE = "";

  private final CodeHash hash = new CodeHash();
  private final List<Node> walk = new ArrayList<>();
  private final Map<String, Integer> positions = new HashMap<>();

  private record Node(Class<?> owner, String method) {}

  private CodeFingerprint(Class<?> owner, String method) {
    addPosition(owner, method);
    for (int i = 0; i < walk.size(); i++) {
      addCode(walk.get(i));
    }
  }

  static String of(Class<?> type) {
    return of(type, WHOLE);
  }

  /** {@code method} is a name followed by a descriptor. */
  static String of(Class<?> owner, String method) {
    Map<String, String> known = ClassCode.of(owner).fingerprints;
    String fingerprint = known.get(method);
    if (fingerprint == null) {
      fingerprint = new CodeFingerprint(owner, method).withTwins();
      known.put(method, fingerprint);
    }
    return fingerprint;
  }

  private String withTwins() {
    for (Node node : walk) {
      Class<?> type = node.owner();
      if (node.method().equals(WHOLE) && NumberedClasses.isDistinct(type)) {
        List<Class<?>> twins = twinsOf(type);
        hash.add(twins.indexOf(type));
        hash.add(twins.size());
      }
    }
    return hash.finish();
  }

  private static List<Class<?>> twinsOf(Class<?> type) {
    List<Class<?>> twins = new ArrayList<>();
    for (Class<?> other : NumberedClasses.within(NumberedClasses.scopeOf(type))) {
      if (other == type
          || (other.getSimpleName().equals(type.getSimpleName())
              && withoutTwins(other).equals(withoutTwins(type)))) {
        twins.add(other);
      }
    }
    return twins;
  }

  private static String withoutTwins(Class<?> type) {
    return new CodeFingerprint(type, WHOLE).hash.finish();
  }

  private void addCode(Node node) {
    Class<?> owner = node.owner();
    ClassCode code = ClassCode.of(owner);
    Part method = code.methods.get(node.method());
    if (method != null) {
      addPart(owner, method);
      return;
    }
    addPart(owner, code.declaration);
    if (code.opaque) {
      hash.add(node.method());
      return;
    }
    if (NumberedClasses.isDistinct(owner)) {
      hash.add(owner.getSimpleName());
      hash.add(NumberedClasses.placeOf(owner));
    }
    List<String> methods = new ArrayList<>(code.methods.keySet());
    methods.sort(Comparator.comparing(NumberedClasses::withoutNumbers));
    for (String name : methods) {
      Part part = code.methods.get(name);
      if (part != null && !part.numbered()) {
        addPart(owner, part);
      }
    }
  }

  private void addPart(Class<?> user, Part part) {
    hash.add(part.hash());
    for (Use use : part.uses()) {
      if (use instanceof ClassUse named) {
        addClass(user, named.name());
      } else if (use instanceof MethodUse call) {
        addMethod(user, call);
      } else {
        addSwitch(user, (SwitchUse) use);
      }
    }
  }

  private void addClass(Class<?> user, String name) {
    Class<?> type = ClassCode.resolve(name, user);
    if (type != null && NumberedClasses.contains(type)) {
      addPosition(type, WHOLE);
    } else {
      hash.add(name);
    }
  }

  private void addMethod(Class<?> user, MethodUse call) {
    Class<?> owner = outsideTheJdk(call.owner(), user);
    if (owner != null && ClassCode.of(owner).isNumbered(call.method())) {
      addPosition(owner, call.method());
    } else {
      addClass(user, call.owner());
      hash.add(call.method().substring(0, call.method().indexOf('(')));
    }
  }

  private void addSwitch(Class<?> user, SwitchUse use) {
    Class<?> owner = outsideTheJdk(use.owner(), user);
    Map<Integer, String> constants =
        owner == null
            ? Map.of()
            : ClassCode.of(owner).switchTables.getOrDefault(use.table(), Map.of());
    Map<String, Integer> targets = new TreeMap<>();
    for (Map.Entry<Integer, Integer> target : use.targets().entrySet()) {
      Integer key = target.getKey();
      targets.put(constants.getOrDefault(key, key.toString()), target.getValue());
    }
    hash.add(targets.toString());
    if (constants.isEmpty()) {
      addClass(user, use.owner());
    }
  }

  private static @Nullable Class<?> outsideTheJdk(String name, Class<?> user) {
    Class<?> type = ClassCode.resolve(name, user);
    return type == null || JdkClasses.contains(type) ? null : type;
  }

  private void addPosition(Class<?> owner, String method) {
    Integer position = positions.putIfAbsent(owner.getName() + ";" + method, walk.size());
    hash.add(position != null ? position : walk.size());
    if (position == null) {
      walk.add(new Node(owner, method));
    }
  }
}
