package io.muster.runtime.codec;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes a trial copy of a cyclic value at its sender, and refuses the value if the copy goes wrong.
 * A reader must use some object of a cycle before all its fields are set. Only a trial shows
 * whether that breaks a constructor, a comparator or a hash code.
 */
final class CycleCheck {
  private CycleCheck() {}

  static void verify(@Nullable Object value, ValueKryo writer, ValueKryo reader) {
    Handles handles = new TrialHandles();
    TrialBytes bytes = new TrialBytes();
    writer.write(value, handles, new ValueOutput(bytes));
    try {
      reader.read(bytes.toInput(), handles);
      List<@Nullable Object> copies = reader.references.objects();
      for (int id = 0; id < copies.size(); id++) {
        Object copy = copies.get(id);
        if (copy != null
            && !agree(writer.references.objects().get(id), copy, writer.references, copies)) {
          throw new IllegalArgumentException(
              "a " + copy.getClass().getName() + " is filled before its elements are whole");
        }
      }
    } catch (RuntimeException e) {
      throw Refusals.cyclic(Refusals.causeOf(e, writer.codec.maxDepth));
    }
  }

  @SuppressWarnings("ReferenceEquality") // Each element must be the copy of its original.
  private static boolean agree(
      @Nullable Object original, Object copy, ReferenceTable sent, List<@Nullable Object> copies) {
    if (original instanceof Map<?, ?> map && copy instanceof Map<?, ?> other) {
      return agree(map.keySet(), other.keySet(), sent, copies);
    } else if (original instanceof Set<?> set && copy instanceof Set<?> other) {
      return set.size() == other.size() && other.containsAll(new ArrayList<>(other));
    } else if (original instanceof Queue<?> queue && copy instanceof Queue<?> other) {
      Iterator<?> elements = other.iterator();
      for (Object element : queue) {
        int id = sent.idOf(element);
        if (!elements.hasNext()
            || (elements.next() != (id < 0 ? null : copies.get(id)) && id >= 0)) {
          return false;
        }
      }
    }
    return true;
  }
}
