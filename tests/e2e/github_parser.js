// Prints the errors of GitHub's own parser for each `mutant-*` workflow of a repository, as one JSON object.
const fs = require("fs");
const { registerHooks } = require("module");
const path = require("path");
const { pathToFileURL } = require("url");

// The package imports its JSON schema without the import attribute that Node.js requires.
registerHooks({
  load: (url, context, next) =>
    next(url, url.endsWith(".json") ? { ...context, importAttributes: { type: "json" } } : context),
});

const WORKFLOWS = ".github/workflows";
const REMOTE_CALLEE = "{on: workflow_call, jobs: {test: {runs-on: linux, steps: [{run: make}]}}}";

async function listErrors(parser, repository, name) {
  const readFile = (file) => ({ name: file, content: fs.readFileSync(path.join(repository, file), "utf8") });
  let isRemote = false;
  const provider = {
    async getFileContent(reference) {
      if (path.dirname(reference.path) !== WORKFLOWS) throw new Error(`${reference.path} is not in ${WORKFLOWS}`);
      isRemote = "repository" in reference;
      return isRemote ? { name: "remote", content: REMOTE_CALLEE } : readFile(reference.path);
    },
  };
  const { context, value } = parser.parseWorkflow(readFile(path.join(WORKFLOWS, name)), new parser.NoOperationTraceWriter());
  if (value) await parser.convertWorkflowTemplate(context, value, provider, { fetchReusableWorkflowDepth: 1 });
  const messages = context.errors.getErrors().map((error) => error.rawMessage);
  // Neither side knows the inputs of a workflow in another repository.
  return messages.filter((message) => !(isRemote && message.startsWith("Invalid input, ")));
}

async function main(packageDirectory, repositories) {
  const parser = await import(pathToFileURL(path.join(packageDirectory, "dist/index.js")));
  const errors = {};
  for (const repository of repositories) {
    for (const name of fs.readdirSync(path.join(repository, WORKFLOWS))) {
      if (name.startsWith("mutant-")) errors[name] = await listErrors(parser, repository, name);
    }
  }
  console.log(JSON.stringify(errors));
}

main(process.argv[2], process.argv.slice(3));
