package io.muster.runtime.window;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes sure that regions which may overlap share a {@link Gate}, whichever ranks and windows of
 * this process have attached them. {@link AllocatedMemory} has a gate in its header. For any other
 * array or buffer, this class keeps a gate for as long as a region uses that memory. Thread-safe.
 */
final class Gates {
  private static final IdentityHashMap<Object, Use> BY_ROOT = new IdentityHashMap<>();

  private static final class Use {
    final Gate gate;
    int regions;

    Use(Gate gate) {
      this.gate = gate;
    }
  }

  private Gates() {}

  /**
   * Returns the gates of a new region. That is one gate, unless the region joins memory that has
   * different gates already.
   */
  static synchronized List<Gate> acquire(Set<Object> roots) {
    Set<Gate> gates = new LinkedHashSet<>();
    List<Gate> ofAllocations = new ArrayList<>(1);
    List<Object> fresh = new ArrayList<>(1);
    for (Object root : roots) {
      AllocatedMemory allocation =
          root instanceof ByteBuffer buffer ? Allocations.of(buffer) : null;
      Use use = BY_ROOT.get(root);
      if (allocation != null) {
        ofAllocations.add(allocation.gate());
      } else if (use != null) {
        use.regions++;
        gates.add(use.gate);
      } else {
        fresh.add(root);
      }
    }
    if (gates.isEmpty() && (!fresh.isEmpty() || roots.isEmpty())) {
      gates.add(new Gate());
    }
    for (Object root : fresh) {
      Use use = new Use(gates.iterator().next());
      use.regions++;
      BY_ROOT.put(root, use);
    }
    gates.addAll(ofAllocations);
    return List.copyOf(gates);
  }

  /** Call it once for each {@link #acquire}. */
  static synchronized void release(Set<Object> roots) {
    for (Object root : roots) {
      Use use = BY_ROOT.get(root);
      if (use != null && --use.regions == 0) {
        BY_ROOT.remove(root);
      }
    }
  }
}
