/** Where a program starts: {@link io.muster.bootstrap.Muster}. The subpackages are internal. */
package io.muster.bootstrap;
