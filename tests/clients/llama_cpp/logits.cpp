// Evaluates a text with llama.cpp's library, and writes the logits after each token as floats.
//
//     logits MODEL cpu|gpu BATCH TOKENS TEXT OUTPUT auto|off
//
// The text's first TOKENS tokens are given BATCH at a time: 1 is how llama.cpp generates. The last
// argument is for flash attention.

#include <llama.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <vector>

static void require(bool holds, const char *what) {
    if (holds) return;
    std::fprintf(stderr, "logits: cannot %s\n", what);
    std::exit(1);
}

static llama_model *load(const char *path, bool on_gpu) {
    static ggml_backend_dev_t no_devices[] = {nullptr};
    llama_model_params parameters = llama_model_default_params();
    parameters.n_gpu_layers = on_gpu ? -1 : 0;
    // With a device in the list, large products go to it even if no layer does.
    if (!on_gpu) parameters.devices = no_devices;
    return llama_model_load_from_file(path, parameters);
}

static std::vector<llama_token> tokenize(const llama_vocab *vocabulary, const char *text) {
    int length = std::strlen(text);
    std::vector<llama_token> tokens(length);
    int count = llama_tokenize(vocabulary, text, length, tokens.data(), length, false, true);
    tokens.resize(std::max(count, 0));
    return tokens;
}

int main(int count, char **arguments) {
    require(count == 8, "understand the arguments");
    bool on_gpu = std::strcmp(arguments[2], "gpu") == 0;
    int batch_size = std::atoi(arguments[3]), length = std::atoi(arguments[4]);

    llama_backend_init();
    llama_model *model = load(arguments[1], on_gpu);
    require(model, "load the model");
    const llama_vocab *vocabulary = llama_model_get_vocab(model);
    size_t words = llama_vocab_n_tokens(vocabulary);
    std::vector<llama_token> tokens = tokenize(vocabulary, arguments[5]);
    require(int(tokens.size()) >= length, "find so many tokens in the text");

    llama_context_params parameters = llama_context_default_params();
    parameters.n_threads = parameters.n_threads_batch = 1;
    if (std::strcmp(arguments[7], "off") == 0)
        parameters.flash_attn_type = LLAMA_FLASH_ATTN_TYPE_DISABLED;
    llama_context *context = llama_init_from_model(model, parameters);
    require(context, "make a context");
    FILE *output = std::fopen(arguments[6], "wb");
    require(output, "create the output");

    llama_batch batch = llama_batch_init(batch_size, 0, 1);
    for (int first = 0; first < length; first += batch_size) {
        batch.n_tokens = std::min(batch_size, length - first);
        for (int i = 0; i < batch.n_tokens; i++) {
            batch.token[i] = tokens[first + i];
            batch.pos[i] = first + i;
            batch.n_seq_id[i] = 1;
            batch.seq_id[i][0] = 0;
            batch.logits[i] = true;
        }
        require(llama_decode(context, batch) == 0, "decode");
        for (int i = 0; i < batch.n_tokens; i++) {
            const float *logits = llama_get_logits_ith(context, i);
            require(std::fwrite(logits, sizeof(float), words, output) == words, "write");
        }
    }
    require(std::fclose(output) == 0, "write");
    llama_batch_free(batch);
    llama_free(context);
    llama_model_free(model);
    llama_backend_free();
    // This has the peak memory. The figure that `wait4` gives would include the parent's.
    std::cerr << std::ifstream("/proc/self/status").rdbuf();
}
