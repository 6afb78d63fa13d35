package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.util.Util;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a copy holds the same as another object, in all that travels. It does not trust
 * {@code equals}, which a class may lack or base on a key alone. Arrays, records, ordinary objects
 * and the JDK's collections are compared part by part, and any other object by its bytes.
 *
 * <p>The copy may come from another build. So an added field that its writer lacked does not count,
 * and lambdas or anonymous classes with the same code count as the same.
 */
@SuppressWarnings("ReferenceEquality") // Objects are told apart by identity here.
final class Likeness {
  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = FieldLayout.fieldsOf(type);
          fields.removeIf(field -> Modifier.isTransient(field.getModifiers()));
          fields.forEach(field -> field.setAccessible(true));
          return fields;
        }
      };

  /** For each part of the copy, the first part of the other object that it was compared with. */
  final IdentityHashMap<Object, Object> matches = new IdentityHashMap<>(4);

  private final IdentityHashMap<Object, Set<Object>> furtherMatches = new IdentityHashMap<>(2);
  private final Deque<Object> pending = new ArrayDeque<>();
  private final ValueKryo kryo;
  private final @Nullable Likeness outer;

  /** In a trial, gives the original of each object that the reader made. */
  private final @Nullable Supplier<IdentityHashMap<Object, Object>> trial;

  private @Nullable IdentityHashMap<Object, Object> originals;

  private Likeness(
      ValueKryo kryo,
      @Nullable Likeness outer,
      @Nullable Supplier<IdentityHashMap<Object, Object>> trial) {
    this.kryo = kryo;
    this.outer = outer;
    this.trial = trial;
  }

  static Likeness of(ValueKryo kryo) {
    return new Likeness(kryo, null, null);
  }

  /** Overlooks what differs in every copy, as a transient field or an identity hash code does. */
  static Likeness ofTrial(ValueKryo kryo, Supplier<IdentityHashMap<Object, Object>> originals) {
    return new Likeness(kryo, null, originals);
  }

  static List<Field> copiedFields(Class<?> type) {
    return FIELDS.get(type);
  }

  /** Remembers what it has found alike, so it is not to be used again after it returns false. */
  boolean test(@Nullable Object copy, @Nullable Object other) {
    boolean alike = expect(copy, other);
    while (alike && !pending.isEmpty()) {
      alike = compare(pending.remove(), pending.remove());
    }
    return alike;
  }

  /** Decides at once where that is easy, and otherwise leaves the pair for later. */
  private boolean expect(@Nullable Object copy, @Nullable Object other) {
    if (copy == other || copy == null || other == null) {
      return copy == other;
    } else if (isPlain(copy)) {
      return copy.equals(other);
    } else if (!isMatched(copy, other)) {
      if (matches.putIfAbsent(copy, other) != null) {
        furtherMatches
            .computeIfAbsent(copy, key -> Collections.newSetFromMap(new IdentityHashMap<>()))
            .add(other);
      }
      pending.add(copy);
      pending.add(other);
    }
    return true;
  }

  static boolean isPlain(Object value) {
    return value instanceof String
        || value instanceof Enum
        || Util.isWrapperClass(value.getClass());
  }

  private boolean isMatched(Object copy, Object other) {
    Object first = matches.get(copy);
    Set<Object> further = first == null ? null : furtherMatches.get(copy);
    return first == other
        || (further != null && further.contains(other))
        || (outer != null && outer.isMatched(copy, other));
  }

  private boolean compare(Object copy, Object other) {
    Class<?> type = copy.getClass();
    if (JdkClasses.isContainer(type) && JdkClasses.isContainer(other.getClass())) {
      return compareContainers(copy, other);
    } else if (copy instanceof Map.Entry<?, ?> entry
        && other instanceof Map.Entry<?, ?> theirs
        && JdkClasses.contains(type)) {
      return expect(entry.getKey(), theirs.getKey()) && expect(entry.getValue(), theirs.getValue());
    } else if (type.isHidden() && other.getClass().isHidden()) {
      return compareLambdas(copy, other);
    } else if (type != other.getClass() && !haveSameCode(type, other.getClass())) {
      return compareBytes(copy, other);
    } else if (copy instanceof Object[] elements) {
      return inOrder(Arrays.asList(elements), Arrays.asList((Object[]) other));
    } else if (type.isArray()) {
      return Objects.deepEquals(copy, other);
    } else if (copy instanceof Optional<?> optional) {
      return expect(optional.orElse(null), ((Optional<?>) other).orElse(null));
    }
    Serializer<?> serializer = kryo.getSerializer(type);
    if (!(serializer instanceof OrdinarySerializer
        || serializer instanceof RecordFieldSerializer)) {
      return compareBytes(copy, other);
    }
    List<Field> fields = copiedFields(type);
    List<Field> theirs = copiedFields(other.getClass());
    for (int i = 0; i < fields.size(); i++) {
      if (!kryo.absentFields.contains(fields.get(i))
          && !expect(
              SerialFields.get(fields.get(i), copy), SerialFields.get(theirs.get(i), other))) {
        return false;
      }
    }
    return true;
  }

  private boolean compareLambdas(Object copy, Object other) {
    SerializedLambda mine = LambdaForm.serialize(copy);
    SerializedLambda theirs = LambdaForm.serialize(other);
    if (mine == null || theirs == null) {
      return false;
    }
    boolean alike =
        mine.getCapturedArgCount() == theirs.getCapturedArgCount()
            && LambdaForm.of(mine, copy.getClass())
                .runsTheCodeOf(LambdaForm.of(theirs, other.getClass()), copy.getClass());
    for (int i = 0; alike && i < mine.getCapturedArgCount(); i++) {
      alike = expect(mine.getCapturedArg(i), theirs.getCapturedArg(i));
    }
    return alike;
  }

  private static boolean haveSameCode(Class<?> type, Class<?> other) {
    return NumberedClasses.contains(type)
        && NumberedClasses.contains(other)
        && CodeFingerprint.of(type).equals(CodeFingerprint.of(other));
  }

  private boolean compareContainers(Object copy, Object other) {
    // A constant that is a view must not take the place of a view of something else.
    if (trial == null
        && copy.getClass() == other.getClass()
        && !expect(Views.behind(copy), Views.behind(other))) {
      return false;
    }
    boolean ordered = isOrdered(copy) && isOrdered(other);
    if (copy instanceof Map<?, ?> map && other instanceof Map<?, ?> theirs) {
      return ordered
          ? inOrder(map.keySet(), theirs.keySet()) && inOrder(map.values(), theirs.values())
          : inAnyOrder(entriesOf(map), entriesOf(theirs));
    } else if (copy instanceof Set<?> set && other instanceof Set<?> theirs) {
      return ordered ? inOrder(set, theirs) : inAnyOrder(entriesOf(set), entriesOf(theirs));
    }
    return copy instanceof Collection<?> all
        && other instanceof Collection<?> theirs
        && inOrder(all, theirs);
  }

  private static boolean isOrdered(Object table) {
    return table instanceof LinkedHashMap
        || table instanceof LinkedHashSet
        || table instanceof SortedMap
        || table instanceof SortedSet;
  }

  private static List<Object[]> entriesOf(Object table) {
    List<Object[]> entries = new ArrayList<>();
    if (table instanceof Map<?, ?> map) {
      map.forEach((key, value) -> entries.add(new Object[] {key, value}));
    } else {
      ((Set<?>) table).forEach(key -> entries.add(new Object[] {key, null}));
    }
    return entries;
  }

  private boolean inOrder(Collection<?> copy, Collection<?> other) {
    Iterator<?> theirs = other.iterator();
    for (Object element : copy) {
      if (!theirs.hasNext() || !expect(element, theirs.next())) {
        return false;
      }
    }
    return !theirs.hasNext();
  }

  /** Pairs the entries by their keys, and where that finds nothing, by trying each in turn. */
  private boolean inAnyOrder(List<Object[]> copy, List<Object[]> other) {
    Map<Object, Object[]> byKey = new HashMap<>();
    other.forEach(entry -> byKey.put(entry[0], entry));
    // Keys that are equal and yet distinct are told apart only by their values.
    boolean distinct = byKey.size() == other.size();
    Set<Object[]> left = new LinkedHashSet<>(other);
    List<Object[]> unpaired = new ArrayList<>();
    for (Object[] entry : copy) {
      Object[] theirs = distinct ? byKey.get(originalOf(entry[0])) : null;
      if (theirs == null || !left.remove(theirs)) {
        unpaired.add(entry);
      } else if (!expect(entry[0], theirs[0]) || !expect(entry[1], theirs[1])) {
        return false;
      }
    }
    for (Object[] entry : unpaired) {
      Object[] theirs =
          left.stream()
              .filter(each -> new Likeness(kryo, this, trial).test(entry, each))
              .findFirst()
              .orElse(null);
      if (theirs == null) {
        return false;
      }
      left.remove(theirs);
      boolean unused = expect(entry, theirs);
    }
    return left.isEmpty();
  }

  private @Nullable Object originalOf(@Nullable Object copy) {
    if (outer != null) {
      return outer.originalOf(copy);
    } else if (trial == null || copy == null || isPlain(copy)) {
      return copy;
    }
    originals = originals != null ? originals : trial.get();
    return originals.getOrDefault(copy, copy);
  }

  private boolean compareBytes(Object copy, Object other) {
    Handles handles = new TrialHandles();
    byte[] bytes = bytesOf(copy, new TrialHandles());
    byte[] theirs = bytesOf(other, handles);
    if (Arrays.equals(bytes, theirs)) {
      return true;
    } else if (trial == null) {
      return false;
    }
    // In a trial, a difference counts only if a record's constructor caused it. So overlook objects
    // whose bytes differ in every copy, as those with identity hash codes do.
    boolean hasIdentities =
        Objects.requireNonNull(kryo.spareInUse()).references.objects().stream()
            .anyMatch(
                part -> part != other && part != null && HashKeys.hasIdentityHash(part.getClass()));
    return (hasIdentities && bytes.length == theirs.length)
        || Arrays.equals(
            bytes, bytesOf(kryo.spare().read(new ValueInput(theirs), handles), new TrialHandles()));
  }

  private byte[] bytesOf(@Nullable Object value, Handles handles) {
    ValueKryo writer = kryo.spare();
    writer.constants.unnamed = true;
    writer.absentFields.addAll(kryo.absentFields);
    ValueOutput out = new ValueOutput();
    writer.write(value, handles, out);
    return out.toBytes();
  }
}
