#include "engine/methods/network/subject.h"

#include "base/allocate.h"
#include "base/quantile.h"

#include <math.h>

#define MIN_VOTERS 32    /* of a subject. Fewer are too easily a patch of texture */
#define MIN_SUBJECT 0.02 /* of the voters */
#define MIN_GROUND 0.15  /* likewise */
#define GROUND_DEPTH 3   /* how many times quieter than the loudest votes the ground's are */
#define SUBJECT_WEIGHT 3 /* at the border, since noise that stays shows more */

/* The ground gets the subject's kind of noise, and so keeps its own. That may be this loud. Linear
 * light has no scale, so there it is a share of the brightness. */
#define MAX_GROUND_NOISE (2.0F / 255)
#define MAX_LINEAR_GROUND_NOISE 0.02F
#define MIN_GROUND_TO_PATCH 8 /* a noisy ground that is so much larger votes alone */

/* Noise gives votes of about one size, and texture gives all sizes. So few of a subject's votes lie
 * just above the ground's, and more may where they have colour. Fitted on the clean training
 * photos, so that none loses its texture: from 0.1 on, sand does. */
#define NEAR_GROUND 1.5F
#define MAX_NEAR 0.02 /* of the subject's votes */
#define MAX_NEAR_BY_COLOR 0.25

typedef struct {
    SgVoter *voters;
    SgVote *votes;
    int *places;      /* of its voters among all */
    float *numbers;   /* room for all */
    gboolean is_loud; /* or else the subject is all but a small, loud patch */
    SgNetworkNoise noise;
    SgGains gains;
} Subject;

/* The value that `rank` others lie below. `count` is above 1. */
static float find_ranked(float *values, int count, int rank)
{
    return sg_quantile(values, count, (float)rank / (float)(count - 1));
}

static float length_of(const SgVote *vote)
{
    return hypotf(vote->deviation[0], vote->deviation[1]);
}

static gboolean looks_like_noise(const SgPoll *all, const int *places, int count, float least)
{
    double luma = 0, chroma = 0;
    int near_count = 0;

    for (int n = 0; n < count; n++) {
        const SgVote *vote = &all->votes[places[n]];

        luma += vote->deviation[0];
        chroma += vote->deviation[1];
        near_count += length_of(vote) < NEAR_GROUND * least;
    }
    return near_count < count * (MAX_NEAR + MAX_NEAR_BY_COLOR * MIN(chroma / luma, 1));
}

/* Above 1 if the voter's noise is too faint to matter. */
static float faintness_of(const SgPoll *all, int n)
{
    const float limit = all->sample->format.is_linear
                            ? MAX_LINEAR_GROUND_NOISE * all->voters[n].brightness
                            : MAX_GROUND_NOISE;
    return limit / MAX(length_of(&all->votes[n]), SG_LEAST_ACTIVITY);
}

static float find_faint_gain(const SgPoll *all, float *numbers)
{
    int count = 0;

    for (int n = 0; n < all->count; n++) {
        if (all->voters[n].varies)
            numbers[count++] = all->votes[n].gain * faintness_of(all, n);
    }
    return sg_quantile(numbers, count, 0.5F);
}

/* Takes the voters above `least`, or the others. */
static int choose_voters(const SgPoll *all, const Subject *subject, float least, gboolean is_loud)
{
    int count = 0;

    for (int n = 0; n < all->count; n++) {
        if (all->voters[n].varies && (length_of(&all->votes[n]) > least) == is_loud) {
            subject->voters[count] = all->voters[n];
            subject->places[count++] = n;
        }
    }
    return count;
}

/* After the first round. Returns the number of voters that are to vote alone, or 0. */
static int find_subject(const SgPoll *all, Subject *subject)
{
    int count = 0, noisy_ground = 0;

    for (int n = 0; n < all->count; n++) {
        if (all->voters[n].varies)
            subject->numbers[count++] = length_of(&all->votes[n]);
    }
    /* A screen looks like noise of one size, and is the picture. */
    if (count < 2 * MIN_VOTERS || all->sample->is_screened)
        return 0;

    const int loud_rank = count - MAX(MIN_VOTERS, (int)(MIN_SUBJECT * count));
    const float least = find_ranked(subject->numbers, count, loud_rank) / GROUND_DEPTH;
    if (find_ranked(subject->numbers, count, (int)(MIN_GROUND * count)) > least)
        return 0;
    count = choose_voters(all, subject, least, TRUE);
    if (!looks_like_noise(all, subject->places, count, least))
        return 0;
    for (int n = 0; n < all->count; n++)
        noisy_ground +=
            all->voters[n].varies && length_of(&all->votes[n]) <= least && faintness_of(all, n) < 1;
    subject->is_loud = noisy_ground < count;
    if (subject->is_loud)
        return count;
    return noisy_ground > MIN_GROUND_TO_PATCH * count ? choose_voters(all, subject, least, FALSE)
                                                      : 0;
}

static void set_mean_weight(const SgPoll *poll, float mean)
{
    double sum = 0;

    for (int n = 0; n < poll->count; n++)
        sum += poll->votes[n].for_gain;
    for (int n = 0; n < poll->count; n++)
        poll->votes[n].for_gain *= (float)(mean / sum * poll->count);
}

/* The ground keeps its votes, which become gains on the subject's levels. */
static void adopt(const SgPoll *all, const SgPoll *alone, const Subject *subject)
{
    set_mean_weight(all, 1);
    set_mean_weight(alone, subject->is_loud ? SUBJECT_WEIGHT : 1);
    for (int n = 0; n < alone->count; n++)
        all->votes[subject->places[n]] = alone->votes[n];
    *all->noise = *alone->noise;
    sg_poll_fit_gains(all);
    if (!subject->is_loud)
        return;
    for (int n = 0; n < all->count; n++)
        subject->numbers[n] = all->votes[n].gain;
    all->gains->ground_gain =
        find_ranked(subject->numbers, all->count, (int)(MIN_GROUND * all->count));
}

gboolean sg_pool_votes(const SgVoter *voters, int count, const SgSample *sample,
                       SgNetworkNoise *noise, SgGains *gains, GError **error)
{
    g_autofree SgVoter *room = sg_allocate(
        count * (sizeof(SgVoter) + 2 * sizeof(SgVote) + sizeof(int) + sizeof(float)), error);
    g_autofree Subject *subject = g_new0(Subject, 1);

    if (!room)
        return FALSE;
    SgPoll all = {sample, voters, (SgVote *)(room + count), count, noise, .gains = gains};
    subject->voters = room;
    subject->votes = all.votes + count;
    subject->places = (int *)(subject->votes + count);
    subject->numbers = (float *)(subject->places + count);

    sg_poll_hold(&all, 0);
    SgPoll alone = {sample,
                    subject->voters,
                    subject->votes,
                    find_subject(&all, subject),
                    &subject->noise,
                    &subject->gains,
                    .has_chroma = all.has_chroma};
    sg_poll_hold(&all, 1);
    if (alone.count > 0) {
        sg_poll_hold(&alone, 0);
        sg_poll_hold(&alone, 1);
        adopt(&all, &alone, subject);
    }
    gains->faint_gain = find_faint_gain(&all, subject->numbers);
    return TRUE;
}
