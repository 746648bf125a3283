package dev.verbatim.ibverbs.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelFilesTest {
    private static final String HARDWARE = "sys/class/infiniband/mlx5_0/device/";

    @TempDir
    Path root;

    @Test
    void theLackOfDevicesIsBlamedOnWhatIsMissingFirst() throws IOException {
        KernelFiles files = new KernelFiles(root);
        assertThat(files.explainNoDevices()).contains("no RDMA device", "rdma link add");

        write(HARDWARE + "numa_node", "0");
        assertThat(files.explainNoDevices()).contains("[mlx5_0]", "modprobe ib_uverbs", "--device /dev/infiniband");

        write("dev/infiniband/uverbs0", "");
        assertThat(files.explainNoDevices()).contains("[mlx5_0]", "install ibverbs-providers");
    }

    @Test
    void aMissingNodeNamesItsKernelModule() throws IOException {
        KernelFiles files = new KernelFiles(root);
        assertThat(files.checkNode("rdma_cm", "rdma_ucm").orElseThrow()).hasMessageContaining("modprobe rdma_ucm");

        write("dev/infiniband/rdma_cm", "");
        assertThat(files.checkNode("rdma_cm", "rdma_ucm")).isEmpty();
    }

    @Test
    void theNumaNodeIsKnownOnlyIfTheKernelKnowsIt() throws IOException {
        KernelFiles files = new KernelFiles(root);
        assertThat(files.numaNode("mlx5_0")).isEmpty();
        write(HARDWARE + "numa_node", "-1");
        assertThat(files.numaNode("mlx5_0")).isEmpty();
        write(HARDWARE + "numa_node", "1");
        assertThat(files.numaNode("mlx5_0")).hasValue(1);
    }

    @Test
    void interfacesCountTheirPortsFromZero() throws IOException {
        write(HARDWARE + "net/ib0/dev_port", "0");
        write(HARDWARE + "net/ib1/dev_port", "1");

        assertThat(new KernelFiles(root).interfaces("mlx5_0", 2)).containsExactly("ib1");
    }

    private void write(String file, String line) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), line + "\n");
    }
}
