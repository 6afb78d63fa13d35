package io.muster.examples.heat;

import io.muster.Communicator;
import io.muster.Slice;
import io.muster.examples.Block;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import javax.imageio.ImageIO;

/** Draws the plate, a pixel a cell. */
final class Picture {
  private static final int TAG = 1;

  private Picture() {}

  /** Collective: rank 0 receives each strip straight into its columns, and writes the PNG. */
  static void write(Communicator world, Strip strip, Path file) throws IOException {
    if (world.rank() != 0) {
      world.send(strip.interior(), 0, TAG);
      return;
    }
    int size = strip.rows();
    double[] plate = new double[size * size];
    world.sendReceive(strip.interior(), 0, view(plate, size, strip.columns()), 0, TAG);
    for (int rank = 1; rank < world.size(); rank++) {
      world.receive(view(plate, size, Block.of(size, rank, world.size())), rank, TAG);
    }

    double hottest = Math.max(Double.MIN_NORMAL, Arrays.stream(plate).max().orElseThrow());
    BufferedImage image = new BufferedImage(size, size, BufferedImage.TYPE_INT_RGB);
    for (int cell = 0; cell < plate.length; cell++) {
      image.setRGB(cell % size, cell / size, glow(plate[cell] / hottest));
    }
    try (OutputStream stream = Files.newOutputStream(file)) {
      ImageIO.write(image, "png", stream);
    }
  }

  private static Slice view(double[] plate, int size, Block columns) {
    return Slice.of(plate, columns.start(), plate.length - columns.start())
        .strided(size, columns.length(), size);
  }

  /** Goes from black at 0 through red and yellow to white at 1. */
  private static int glow(double heat) {
    return channel(3 * heat) << 16 | channel(3 * heat - 1) << 8 | channel(3 * heat - 2);
  }

  private static int channel(double level) {
    return (int) Math.round(255 * Math.max(0, Math.min(1, level)));
  }
}
