package io.muster.runtime.codec;

/** Swaps handles for tokens and back. What it throws comes out of the codec as it is. */
public interface Handles {
  /** Refuses every handle. */
  Handles NONE =
      new Handles() {
        @Override
        public Object export(Handle handle) {
          throw new IllegalArgumentException(
              "A "
                  + handle.getClass().getSimpleName()
                  + " belongs to its rank and cannot travel in this value.");
        }

        @Override
        public Object resolve(Object token) {
          throw new IllegalArgumentException("The value holds a handle, and none may arrive here.");
        }
      };

  /** Returns the value that travels in place of the handle. */
  Object export(Handle handle);

  /** Returns what the receiver sees in place of the exported handle. */
  Object resolve(Object token);
}
