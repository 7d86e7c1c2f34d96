// The subcommands of `epiphyte`, each in a file of its name.
#ifndef EPI_CLI_COMMANDS_H
#define EPI_CLI_COMMANDS_H

// Each takes the arguments from its own name on, and returns an exit_status.
int check_command(int argc, char **argv);
int convert_command(int argc, char **argv);
int demo_command(int argc, char **argv);
int edit_command(int argc, char **argv);
int play_command(int argc, char **argv);
int render_command(int argc, char **argv);
int scatter_command(int argc, char **argv);
int sim_command(int argc, char **argv);

#endif
